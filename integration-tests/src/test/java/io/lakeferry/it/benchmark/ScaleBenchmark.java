package io.lakeferry.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.lakeferry.demo.PostgresTrips;
import io.lakeferry.testkit.ConnectWorker;
import java.io.IOException;
import java.util.Map;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** How a load's cost grows with its table, and how it spreads over workers. */
class ScaleBenchmark {
  private static final Figures FIGURES = new Figures();
  private static final int TIMES = 10;

  @AfterAll
  static void report() {
    Report.write("scale.md", new Report(FIGURES).markdown());
  }

  /**
   * Each load meets a new worker with the same heap. The large table is the small one ten times.
   */
  @Test
  void tenTimesTheRows() throws Exception {
    assumeTrue(Options.wants("growth"));
    try (Bench bench = new Bench(FIGURES, StockSource.POSTGRES);
        PostgresTrips database = new PostgresTrips(StockSource.startPostgres())) {
      BenchTable small = BenchTable.trips(database, Options.ROWS);
      Contender.Lap first = checkedLoad(bench, small);
      String copies =
          "SELECT id + n * %d AS id, %s FROM generate_series(0::bigint, %d) n, LATERAL (SELECT *, n AS copy FROM trips OFFSET 0) t"
              .formatted(small.rows(), PostgresChurn.VALUES, TIMES - 1);
      Contender.Lap second = checkedLoad(bench, BenchTable.of(database, "large", copies));
      FIGURES.add(Target.LOAD_GROWTH.figure, second.seconds() / first.seconds());
      FIGURES.add(Target.LOAD_CPU_GROWTH.figure, second.ownCpuSeconds() / first.ownCpuSeconds());
    }
  }

  /**
   * Comparing every value would take longer than all the rest, so it compares the sum of the keys.
   */
  private static Contender.Lap checkedLoad(Bench bench, BenchTable table) throws IOException {
    try (Contender<IcebergTrips> pipeline = table.intoIceberg(bench)) {
      Contender.Lap lap = pipeline.load(table.rows());
      lap.addTo(FIGURES, "Load of " + table.name(), table.rows());
      assertThat(pipeline.lake.tally())
          .isEqualTo(new Churn.Tally(table.rows(), table.rows() * (table.rows() + 1) / 2));
      return lap;
    }
  }

  @Test
  void twoSourceWorkers() throws Exception {
    assumeTrue(Options.wants("workers"));
    try (Bench bench = new Bench(FIGURES, StockSource.POSTGRES);
        PostgresTrips database = new PostgresTrips(StockSource.startPostgres())) {
      BenchTable trips = BenchTable.trips(database, Options.ROWS);
      try (Contender<IcebergTrips> pipeline =
              trips
                  .intoIceberg(bench)
                  .withSource(Map.of("tasks.max", "2", "extract.parallelism", "4"))
                  .flushingOffsetsEverySecond();
          ConnectWorker second = pipeline.startAnotherWorker()) {
        CpuMeter meter = new CpuMeter(second.pid(), bench.broker.pid());
        LongSupplier progress =
            () -> {
              meter.sample();
              return pipeline.lake.writtenRows();
            };
        double one = pipeline.load(progress, trips.rows()).cpuSeconds().get("source");
        double other = meter.seconds().get("source");
        assertThat(pipeline.lake.digest()).isEqualTo(SourceDigests.of(database));
        FIGURES.add(Target.WORKER_SHARE.figure, 100 * Math.max(one, other) / (one + other));
      }
    }
  }
}
