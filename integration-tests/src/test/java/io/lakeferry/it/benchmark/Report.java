package io.lakeferry.it.benchmark;

import io.lakeferry.cli.cluster.Archives;
import io.lakeferry.cli.process.Folders;
import java.nio.file.Path;
import java.util.stream.Collectors;

/** The figures as Markdown. */
record Report(Figures figures) {
  String markdown() {
    StringBuilder text = new StringBuilder();
    text.append("| Measure | Median | Runs | Target | Met |\n|---|---|---|---|---|\n");
    for (Target target : Target.values()) {
      if (figures.has(target.figure)) {
        boolean met = target.isMetBy(figures.median(target.figure));
        text.append(
            row(target.figure) + " %s | %s |\n".formatted(target.wording(), met ? "yes" : "no"));
      }
    }
    text.append("\n| Measure | Median | Runs |\n|---|---|---|\n");
    figures.names().forEach(name -> text.append(row(name)).append('\n'));
    return text.toString();
  }

  private String row(String name) {
    return "| %s | %s | %s |"
        .formatted(
            name,
            Figures.text(figures.median(name)),
            figures.runs(name).stream().map(Figures::text).collect(Collectors.joining("; ")));
  }

  /** Prints a result, and leaves it in the build's folder. */
  static void write(String name, String text) {
    Path folder =
        Folders.create(Archives.projectFolder().resolve("integration-tests/target/benchmark"));
    System.out.printf("%n%s%nWritten to %s%n", text, Folders.write(folder.resolve(name), text));
  }
}
