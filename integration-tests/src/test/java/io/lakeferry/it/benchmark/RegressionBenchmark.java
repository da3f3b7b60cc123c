package io.lakeferry.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.lakeferry.cli.cluster.Archives;
import io.lakeferry.cli.process.TempFolder;
import io.lakeferry.demo.PostgresTrips;
import io.lakeferry.demo.TripsDatabase;
import io.lakeferry.it.upgrade.EarlierArchives;
import io.lakeferry.testkit.PostgresServer;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Today's archives beside those of {@code -Dbenchmark.earlier=COMMIT}. The two take turns on the
 * same data, and at going first, since the machine's speed drifts.
 */
class RegressionBenchmark {
  private static final Figures FIGURES = new Figures();
  private static TempFolder earlier;

  private interface Work {
    Contender.Lap by(boolean today);
  }

  @BeforeAll
  static void unzipEarlierArchives() {
    assumeTrue(Options.EARLIER != null);
    earlier = new TempFolder("earlier");
    Archives.unzip(EarlierArchives.of(Options.EARLIER), earlier.path());
  }

  @AfterAll
  static void report() {
    if (earlier != null) {
      earlier.close();
      System.out.println(new Report(FIGURES).markdown());
    }
  }

  @ParameterizedTest
  @EnumSource
  void load(StockSource kind) throws SQLException {
    assumeTrue(Options.wants(kind.name().toLowerCase(Locale.ROOT)));
    try (Bench bench = new Bench(FIGURES, kind);
        TripsDatabase database = kind.startDatabase()) {
      database.create(Options.ROWS);
      for (int run = 0; run < Options.RUNS; run++) {
        compare(
            kind.source.title() + " load",
            Options.ROWS,
            run,
            today -> {
              try (Contender<IcebergTrips> pipeline = pipeline(bench, database, today)) {
                return pipeline.load(Options.ROWS);
              }
            });
      }
    }
  }

  @Test
  void backlog() throws SQLException {
    assumeTrue(Options.wants("changes"));
    PostgresServer server = StockSource.startPostgres();
    try (Bench bench = new Bench(FIGURES, StockSource.POSTGRES);
        TripsDatabase database = new PostgresTrips(server);
        Contender<IcebergTrips> before = pipeline(bench, database, false);
        Contender<IcebergTrips> now = pipeline(bench, database, true)) {
      database.create(Options.ROWS);
      for (Contender<IcebergTrips> pipeline : List.of(before, now)) {
        pipeline.sink.put("commit.interval.ms", "1000");
        pipeline.load(Options.ROWS);
        pipeline.stopConnectors();
      }
      try (Churn churn = new Churn(server.connect("postgres"), Options.ROWS)) {
        for (int run = 0; run < Options.RUNS; run++) {
          long end = churn.writeBacklog(Options.CHANGES);
          compare("Backlog", Options.CHANGES, run, today -> drain(today ? now : before, end));
        }
      }
      assertThat(now.lake.digest()).isEqualTo(before.lake.digest());
    }
  }

  private static Contender.Lap drain(Contender<IcebergTrips> pipeline, long end) {
    Contender.Lap lap = pipeline.resume(new LakePosition(pipeline.lake.table()), end);
    pipeline.stopConnectors();
    return lap;
  }

  private static Contender<IcebergTrips> pipeline(
      Bench bench, TripsDatabase database, boolean today) {
    return today
        ? bench.withJson(database)
        : bench.lakeferry(
            database, lake -> new IcebergTrips(lake, database.schema()), earlier.path());
  }

  private static void compare(String subject, long rows, int run, Work work) {
    boolean todayFirst = run % 2 == 0;
    Contender.Lap first = work.by(todayFirst);
    Contender.Lap second = work.by(!todayFirst);
    Contender.Lap now = todayFirst ? first : second;
    Contender.Lap before = todayFirst ? second : first;
    now.addTo(FIGURES, subject + ", today", rows);
    before.addTo(FIGURES, subject + ", earlier", rows);
    FIGURES.add(subject + ": times the earlier speed", before.seconds() / now.seconds());
  }
}
