package io.lakeferry.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.lakeferry.demo.PostgresTrips;
import io.lakeferry.demo.TripsDatabase;
import io.lakeferry.source.jdbc.Queries;
import io.lakeferry.testkit.PostgresServer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/**
 * The headline: Lakeferry beside the fastest copy, the fastest whole pipeline and the usual one.
 * Wrong rows fail it; a missed target only shows in the report.
 */
class PeerBenchmark {
  private static final Figures FIGURES = new Figures();
  private static final int FIRST_CHANGES = 10;

  @AfterAll
  static void report() {
    Report.write("peers.md", new Report(FIGURES).markdown());
    Report.write("speed.svg", new Chart(FIGURES).svg());
  }

  @Test
  void arrowCopy() throws Exception {
    assumeTrue(Options.wants("copy"));
    PostgresServer server = StockSource.startPostgres();
    try (Bench bench = new Bench(FIGURES, StockSource.POSTGRES);
        PostgresTrips database = new PostgresTrips(server)) {
      BenchTable trips = BenchTable.trips(database, Options.ROWS);
      BenchTable lineitem = BenchTable.lineitem(database, Options.ROWS / 10_000_000.0);
      for (int run = 0; run < Options.RUNS; run++) {
        Map<BenchTable, Double> copies = new HashMap<>();
        for (BenchTable table : List.of(trips, lineitem)) {
          try (PeerProcess copy = PeerProcess.arrowCopy(server, table.name())) {
            copies.put(
                table,
                note(
                    "Load of " + table.name() + ", Arrow copy",
                    copy.load(table.rows()),
                    table.rows()));
          }
        }
        loadBoth(bench, trips, lineitem, copies, run == 0);
        loadBoth(bench, lineitem, trips, copies, run == 0);
      }
    }
  }

  /**
   * The first table meets a worker that has just started, and the second one that has loaded the
   * first.
   */
  private static void loadBoth(
      Bench bench,
      BenchTable first,
      BenchTable second,
      Map<BenchTable, Double> copies,
      boolean compares)
      throws SQLException {
    try (Contender<IcebergTrips> cold = first.intoIceberg(bench);
        Contender<IcebergTrips> warm = second.intoIceberg(bench)) {
      load(cold, first, "cold", copies.get(first));
      warm.takeWorkerOf(cold);
      Contender.Lap lap = load(warm, second, "warm", copies.get(second));
      FIGURES.add(
          "Load of " + second.name() + ", warm: the sink's percent of the worker's CPU",
          100 * lap.sinkShareOfWorker());
      if (compares) {
        assertThat(warm.lake.digest())
            .isEqualTo(SourceDigests.ofRows(second.database(), second.name()));
      }
    }
  }

  private static Contender.Lap load(
      Contender<?> pipeline, BenchTable table, String worker, double copySeconds) {
    Contender.Lap lap = pipeline.load(table.rows());
    lap.addTo(FIGURES, "Load of " + table.name() + ", " + worker, table.rows());
    FIGURES.add(
        "Load of " + table.name() + ", " + worker + ": times the copy's speed",
        copySeconds / lap.seconds());
    return lap;
  }

  /** The pipelines of the last load go on to drain the same backlogs, one after the other. */
  @Test
  void flinkCdc() throws Exception {
    assumeTrue(Options.wants("flink"));
    PostgresServer server = StockSource.startPostgres();
    try (Bench bench = new Bench(FIGURES, StockSource.POSTGRES);
        PostgresTrips database = new PostgresTrips(server)) {
      BenchTable trips = BenchTable.trips(database, Options.ROWS / 2);
      for (int run = 1; run <= Options.RUNS; run++) {
        try (PeerProcess flink = PeerProcess.flinkCdc(server, trips.name());
            Contender<IcebergTrips> ours = trips.intoIceberg(bench)) {
          double theirs =
              note("Load beside Flink CDC, Flink CDC", flink.load(trips.rows()), trips.rows());
          ours.sink.put("commit.interval.ms", StockPipeline.COMMIT_INTERVAL_MS);
          Contender.Lap lap = ours.load(trips.rows());
          lap.addTo(FIGURES, "Load beside Flink CDC, cold", trips.rows());
          FIGURES.add(Target.FLINK_LOAD.figure, theirs / lap.seconds());
          if (run == Options.RUNS) {
            drainBacklogs(server, trips, flink, ours);
            Comparison comparison = Comparison.of(database, ours.lake::digest);
            assertThat(comparison.lake()).isEqualTo(comparison.source());
          }
        }
        await().ignoreExceptions().until(() -> dropSlots(database));
      }
    }
  }

  private static void drainBacklogs(
      PostgresServer server, BenchTable trips, PeerProcess flink, Contender<IcebergTrips> ours)
      throws SQLException, IOException {
    LakePosition position = new LakePosition(ours.lake.table());
    try (Churn churn = new Churn(server.connect("postgres"), (int) trips.rows())) {
      // Flink cannot take a savepoint before it has read the log.
      churn.commit(FIRST_CHANGES);
      flink.catchUp("wait");
      flink.pause();
      for (int run = 0; run < Options.RUNS; run++) {
        ours.stopConnectors();
        long end = churn.writeBacklog(Options.CHANGES);
        double theirs =
            note("Backlog beside Flink CDC, Flink CDC", flink.catchUp("resume"), Options.CHANGES);
        flink.pause();
        Contender.Lap lap = ours.resume(position, end);
        lap.addTo(FIGURES, "Backlog beside Flink CDC, Lakeferry", Options.CHANGES);
        FIGURES.add(Target.FLINK_BACKLOG.figure, theirs / lap.seconds());
      }
    }
  }

  private static boolean dropSlots(PostgresTrips database) throws SQLException {
    try (Connection connection = database.connect()) {
      Queries.execute(connection, "DROP PUBLICATION IF EXISTS flink_trips");
      Queries.execute(
          connection, "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots");
      return true;
    }
  }

  /** It loads a tenth of the rows, once, as all would take it ten minutes. */
  @Test
  void stockPipeline() throws Exception {
    assumeTrue(Options.wants("stock"));
    try (Bench bench = new Bench(FIGURES, StockSource.POSTGRES);
        TripsDatabase database = bench.peer.startDatabase();
        Contender<IcebergTrips> stock = bench.stock(database)) {
      database.create(Options.SMALL_ROWS);
      note(
          "Load of a tenth, stock pipeline",
          stock.load(Options.SMALL_ROWS).seconds(),
          Options.SMALL_ROWS);
    }
  }

  private static double note(String subject, double seconds, long rows) {
    FIGURES.add(subject + ": s", seconds);
    FIGURES.add(subject + ": rows a second", rows / seconds);
    return seconds;
  }
}
