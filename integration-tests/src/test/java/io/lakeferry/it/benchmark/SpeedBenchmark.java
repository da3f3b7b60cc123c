package io.lakeferry.it.benchmark;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.Locale;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Lakeferry beside Debezium with Apache's Iceberg sink, and beside the database's own limit. Wrong
 * rows fail it; a missed target only shows in the report.
 */
class SpeedBenchmark {
  private static final Figures FIGURES = new Figures();

  @AfterAll
  static void report() {
    Report.write("speed.md", new Report(FIGURES).markdown());
  }

  @ParameterizedTest
  @EnumSource
  void loads(StockSource database) throws Exception {
    try (Bench bench = benchFor(database.name().toLowerCase(Locale.ROOT), database)) {
      new Loads(bench).measure();
    }
  }

  @Test
  void changes() throws Exception {
    try (Bench bench = benchFor("changes", StockSource.POSTGRES)) {
      new Changes(bench, StockSource.startPostgres()).measure();
    }
  }

  @Test
  void wideTable() throws Exception {
    try (Bench bench = benchFor("wide", StockSource.POSTGRES)) {
      new Extremes(bench, StockSource.startPostgres()).wideTable();
    }
  }

  @Test
  void restart() throws Exception {
    try (Bench bench = benchFor("restart", StockSource.POSTGRES)) {
      new Extremes(bench, StockSource.startPostgres()).restart("Restart", Options.ROWS * 4);
      // This shows how much of that time a new JVM takes whatever the table.
      new Extremes(bench, StockSource.startPostgres())
          .restart("Restart on a thousandth of the rows", Options.ROWS * 4 / 1000);
    }
  }

  @Test
  void batches() {
    assumeTrue(Options.wants("batches"));
    new Batches(FIGURES).measure();
  }

  private static Bench benchFor(String part, StockSource database) {
    assumeTrue(Options.wants(part));
    return new Bench(FIGURES, database);
  }
}
