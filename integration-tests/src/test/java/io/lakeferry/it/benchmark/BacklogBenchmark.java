package io.lakeferry.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.demo.MongoTrips;
import io.lakeferry.demo.MySqlTrips;
import io.lakeferry.demo.PostgresTrips;
import io.lakeferry.demo.TripsDatabase;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/**
 * What other backlogs cost beside one from PostgreSQL into Iceberg. Each pipeline loads its table
 * and drains three backlogs, of which the last counts.
 */
class BacklogBenchmark {
  private static final int ROWS = Options.ROWS / 10;
  private static final int CHANGES = ROWS / 10 * 3;
  private static final Map<String, String> COMMITS =
      Map.of("commit.interval.ms", StockPipeline.COMMIT_INTERVAL_MS);

  private final Figures figures = new Figures();
  private Bench bench;
  private UnitCosts costs;
  private double tripBytes;

  @Test
  void backlogs() throws Exception {
    try (Bench opened = new Bench(figures, StockSource.POSTGRES);
        PostgresTrips database = new PostgresTrips(StockSource.startPostgres());
        UnitCosts measured = new UnitCosts(figures)) {
      bench = opened;
      costs = measured;
      BenchTable trips = BenchTable.trips(database, ROWS);
      tripBytes = trips.bytesPerRow();
      measureUuids(database);
      try (Churn churn = new Churn(database.connect(), ROWS)) {
        measureSettings(trips, churn);
        measureOtherDatabases();
        measureDebezium(database, churn);
        /* It comes last, so that it pays for none of the compiling that the others gain from.*/
        measure(UnitCosts.PLAIN, trips.intoIceberg(bench), churn, tripBytes);
      }
      costs.report("backlogs.md");
    }
  }

  private void measureUuids(PostgresTrips database) throws SQLException {
    if (Options.wants("uuids")) {
      BenchTable table =
          BenchTable.of(
              database,
              "uuids",
              "SELECT md5(id::text)::uuid AS id, " + PostgresChurn.VALUES + " FROM trips");
      String keys = "ARRAY(SELECT md5(n::text)::uuid FROM unnest(?::bigint[]) n)";
      try (Churn churn =
          new Churn(new PostgresChurn(database.connect(), table.name(), keys), ROWS)) {
        measure("uuids", table.intoIceberg(bench), churn, table.bytesPerRow());
      }
    }
  }

  private void measureSettings(BenchTable trips, Churn churn) throws SQLException {
    Map<String, Supplier<Contender<?>>> pipelines = new LinkedHashMap<>();
    pipelines.put("masked", () -> trips.intoIceberg(bench).withSource(ShapeBenchmark.MASKED));
    pipelines.put("appended", () -> trips.intoIceberg(bench).withSink(ShapeBenchmark.APPENDED));
    pipelines.put(
        "partitioned", () -> trips.intoIceberg(bench).withSink(ShapeBenchmark.PARTITIONED));
    pipelines.put("hudi", () -> trips.mirror(bench, folder -> new HudiTrips(folder, "public")));
    pipelines.put("s3", () -> trips.mirror(bench, folder -> IcebergTrips.inS3(folder, "public")));
    for (Map.Entry<String, Supplier<Contender<?>>> pipeline : pipelines.entrySet()) {
      if (Options.wants(pipeline.getKey())) {
        measure(pipeline.getKey(), pipeline.getValue().get(), churn, tripBytes);
      }
    }
  }

  private void measureOtherDatabases() throws SQLException {
    if (Options.wants("mysql")) {
      try (MySqlTrips mysql = (MySqlTrips) StockSource.MYSQL.startDatabase()) {
        mysql.create(ROWS);
        try (Churn churn = new Churn(new MySqlChurn(mysql.connect()), ROWS)) {
          measure("mysql", bench.ours(mysql), churn, tripBytes);
        }
      }
    }
    if (Options.wants("mongodb")) {
      try (MongoTrips mongo = (MongoTrips) StockSource.MONGODB.startDatabase()) {
        mongo.create(ROWS);
        try (Churn churn = new Churn(new MongoChurn(mongo), ROWS)) {
          measure(
              "mongodb",
              bench.ours(mongo),
              churn,
              NestedTrips.bytesPerDocument(mongo, TripsDatabase.TABLE));
        }
      }
    }
  }

  private void measureDebezium(PostgresTrips database, Churn churn) throws SQLException {
    if (!Options.wants("debezium")) {
      return;
    }
    DebeziumTopic topic = new DebeziumTopic(bench, database, costs);
    int changes = CHANGES / 2;
    topic.drain(churn, changes);
    topic.drain(churn, changes);
    costs.note("debezium", topic.drain(churn, changes), changes, tripBytes);
  }

  private void measure(String name, Contender<?> pipeline, Churn churn, double bytesPerRow)
      throws SQLException {
    long rows = ROWS + Churn.growth(churn.tally().changes());
    costs.next(pipeline).withSink(COMMITS).load(rows);
    Contender.Lap lap = null;
    for (int i = 0; i < 3; i++) {
      pipeline.stopConnectors();
      churn.writeBacklog(CHANGES);
      rows +=
          pipeline.sink.entrySet().containsAll(ShapeBenchmark.APPENDED.entrySet())
              ? CHANGES
              : Churn.growth(CHANGES);
      lap = pipeline.resume(pipeline.lake::liveRows, rows);
      assertThat(pipeline.lake.liveRows()).isEqualTo(rows);
    }
    costs.rest();
    costs.note(name, lap, CHANGES, bytesPerRow);
  }
}
