package io.lakeferry.cli.demo;

/** A lake's table format. */
enum Format {
  ICEBERG("Iceberg"),
  HUDI("Hudi");

  private final String title;

  Format(String title) {
    this.title = title;
  }

  String title() {
    return title;
  }
}
