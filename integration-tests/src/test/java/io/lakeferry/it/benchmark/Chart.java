package io.lakeferry.it.benchmark;

import java.util.List;

/** Lakeferry's speed beside its peers', as an SVG image that reads on light and dark pages. */
record Chart(Figures figures) {
  private static final int WIDTH = 780;
  private static final int BARS_LEFT = 290;
  private static final int MAX_BAR = 410;
  private static final int LINE = 20;

  private record Bar(String label, String subject) {}

  private record Group(String title, List<Bar> bars) {}

  private static final List<Group> GROUPS =
      List.of(
          new Group(
              "Load from PostgreSQL into Iceberg, rows a second",
              List.of(
                  new Bar("Arrow copy (no changes, no resuming)", "Load of trips, Arrow copy"),
                  new Bar("Lakeferry, on a running worker", "Load of trips, warm"),
                  new Bar("Lakeferry, on a new worker", "Load of trips, cold"),
                  new Bar("Flink CDC (readers do the merging)", "Load beside Flink CDC, Flink CDC"),
                  new Bar(
                      "Debezium and Apache's sink (only appends)",
                      "Load of a tenth, stock pipeline"))),
          new Group(
              "Backlog, changes a second",
              List.of(
                  new Bar("Lakeferry", "Backlog beside Flink CDC, Lakeferry"),
                  new Bar(
                      "Flink CDC (readers do the merging)",
                      "Backlog beside Flink CDC, Flink CDC"))));

  String svg() {
    StringBuilder body = new StringBuilder();
    int top = 0;
    for (Group group : GROUPS) {
      List<Bar> bars = group.bars.stream().filter(bar -> figures.has(figure(bar))).toList();
      double fastest = bars.stream().mapToDouble(this::speed).max().orElse(1);
      top += 2 * LINE;
      body.append(
          "<text x=\"12\" y=\"%d\" font-weight=\"bold\">%s</text>\n"
              .formatted(top - 10, group.title));
      for (Bar bar : bars) {
        body.append(draw(bar, top, Math.round(MAX_BAR * speed(bar) / fastest)));
        top += LINE;
      }
    }
    return """
        <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" font-family="sans-serif" font-size="13">
        <rect width="100%%" height="100%%" fill="#fff"/>
        %3$s</svg>
        """
        .formatted(WIDTH, top + LINE / 2, body);
  }

  private static String figure(Bar bar) {
    return bar.subject + ": rows a second";
  }

  private double speed(Bar bar) {
    return figures.median(figure(bar));
  }

  private String draw(Bar bar, int top, long length) {
    return """
        <text x="12" y="%1$d">%2$s</text><rect x="%3$d" y="%4$d" width="%5$d" height="16" fill="%6$s"/><text x="%7$d" y="%1$d">%8$s</text>
        """
        .formatted(
            top + 13,
            bar.label,
            BARS_LEFT,
            top,
            length,
            bar.label.startsWith("Lakeferry") ? "#0b6bcb" : "#9aa4b2",
            BARS_LEFT + length + 6,
            Figures.text(speed(bar)));
  }
}
