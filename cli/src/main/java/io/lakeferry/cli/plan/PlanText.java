package io.lakeferry.cli.plan;

import java.io.PrintWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Prints a plan for people. */
record PlanText(PrintWriter out) {
  private static final List<String> HEADER =
      List.of(
          "Table",
          "Key",
          "Strategy",
          "Chunks",
          "Rows",
          "Row size",
          "Page memory",
          "In Kafka",
          "Partitions",
          "Files",
          "In the lake");

  void print(Plan plan) {
    if (!plan.tables().isEmpty()) {
      columns(
          "", Stream.concat(Stream.of(HEADER), plan.tables().stream().map(PlanText::row)).toList());
      out.printf(
          "%nRecommended for a worker with %d %s and %s:%n",
          plan.machine().cpus(),
          plan.machine().cpus() == 1 ? "CPU" : "CPUs",
          Sizes.text(plan.machine().memoryBytes()));
      columns("  ", plan.recommendations().stream().map(PlanText::row).toList());
    }
    section("Notes", plan.notes());
    section("Warnings", plan.warnings());
    section("Problems", plan.problems());
  }

  private static List<String> row(TablePlan table) {
    return List.of(
        table.table(),
        table.key().isEmpty() ? "(none)" : String.join(",", table.key()),
        table.strategy(),
        count(table.chunks()),
        count(table.rows()),
        Sizes.text(table.rowBytes()),
        Sizes.text(table.pageMemoryBytes()),
        Sizes.text(table.topicBytes()),
        count(table.partitions()),
        count(table.fewestFiles())
            + (table.mostFiles() > table.fewestFiles() ? " to " + count(table.mostFiles()) : ""),
        Sizes.text(table.lakeBytes()));
  }

  private static List<String> row(Recommendation advice) {
    boolean differs = !advice.now().isEmpty() && !advice.now().equals(advice.value());
    return List.of(
        advice.where(),
        advice.setting() + "=" + advice.value(),
        differs ? "(now " + advice.now() + ")" : "",
        advice.reason());
  }

  private static String count(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  private void columns(String indent, List<List<String>> rows) {
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      Arrays.setAll(widths, i -> Math.max(widths[i], row.get(i).length()));
    }
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder(indent);
      for (int i = 0; i < widths.length; i++) {
        line.append(row.get(i)).append(" ".repeat(widths[i] - row.get(i).length() + 2));
      }
      out.println(line.toString().stripTrailing());
    }
  }

  private void section(String title, List<String> lines) {
    if (!lines.isEmpty()) {
      out.printf("%n%s:%n", title);
      lines.forEach(line -> out.println("  - " + line));
    }
  }
}
