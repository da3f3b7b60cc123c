package io.lakeferry.it.benchmark;

import io.lakeferry.demo.MongoTrips;
import io.lakeferry.demo.PostgresTrips;
import io.lakeferry.demo.TripsDatabase;
import io.lakeferry.it.SharedS3;
import java.io.IOException;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * What other tables, settings and databases cost beside a plain load of the trips from PostgreSQL
 * into Iceberg. Each is loaded twice, and the second load counts.
 */
class ShapeBenchmark {
  static final Map<String, String> MASKED = Map.of("mask", "medallion:hash");
  static final Map<String, String> APPENDED = Map.of("incremental.strategy", "append");
  static final Map<String, String> PARTITIONED = Map.of("partition.by", "day(pickup_at)");

  private static final int ROWS = Options.ROWS / 5;

  private final Figures figures = new Figures();
  private Bench bench;
  private UnitCosts costs;

  @Test
  void loads() throws Exception {
    try (Bench opened = new Bench(figures, StockSource.POSTGRES);
        PostgresTrips database = new PostgresTrips(StockSource.startPostgres());
        UnitCosts measured = new UnitCosts(figures)) {
      bench = opened;
      costs = measured;
      BenchTable trips = BenchTable.trips(database, ROWS);
      double tripBytes = trips.bytesPerRow();
      /* The worker's first loads are mostly the compiler's.*/
      for (int i = 0; i < 2; i++) {
        costs.next(trips.intoIceberg(bench)).load(ROWS);
      }
      measureSettings(trips, tripBytes);
      measureTables(database);
      measureOtherDatabases(tripBytes);
      /* It comes last, so that it pays for none of the compiling that the others gain from.*/
      measureAlways(UnitCosts.PLAIN, ROWS, tripBytes, () -> trips.intoIceberg(bench));
      costs.report("shapes.md");
    }
  }

  private void measureSettings(BenchTable trips, double bytes) {
    Supplier<Contender<?>> plain = () -> trips.intoIceberg(bench);
    measure("converter", bytes, () -> bench.withJson(trips.database()));
    measure("masked", bytes, () -> plain.get().withSource(MASKED));
    measure("appended", bytes, () -> plain.get().withSink(APPENDED));
    measure(
        "cursor",
        bytes,
        () -> plain.get().withSource(Map.of("sync.mode", "cursor", "incremental.key", "id")));
    measure("partitioned", bytes, () -> plain.get().withSink(PARTITIONED));
    measure("clustered", bytes, () -> plain.get().withSink(Map.of("cluster.by", "pickup_zone")));
    measure("hudi", bytes, () -> trips.mirror(bench, folder -> new HudiTrips(folder, "public")));
    measure("s3", bytes, () -> trips.mirror(bench, folder -> IcebergTrips.inS3(folder, "public")));
    measure(
        "staged",
        bytes,
        () -> {
          Map<String, String> staging =
              Map.of(
                  "staging.bucket",
                  SharedS3.newFolder("s3"),
                  "staging.s3.endpoint",
                  SharedS3.server().endpoint().toString(),
                  "staging.s3.region",
                  SharedS3.REGION,
                  "staging.s3.path.style",
                  "true",
                  "staging.s3.access.key.id",
                  SharedS3.server().accessKey(),
                  "staging.s3.secret.access.key",
                  SharedS3.server().secretKey());
          return plain.get().withSource(staging).withSink(staging);
        });
  }

  private void measureTables(PostgresTrips database) throws SQLException, IOException {
    if (Options.wants("lineitem")) {
      measure(BenchTable.lineitem(database, ROWS / 6e6));
    }
    String columns =
        IntStream.range(0, 100)
            .mapToObj(
                n ->
                    "(id * %1$d + pickup_zone) %% 9973 AS n%1$d, left(md5((id %% 5000 + %1$d)::text), 12) AS t%1$d"
                        .formatted(n))
            .collect(Collectors.joining(", "));
    // Each has about as many bytes as the trips, so that the cost of starting a load weighs the
    // same.
    Map<String, String> queries = new LinkedHashMap<>();
    queries.put(
        "uuids",
        "SELECT gen_random_uuid() AS id, gen_random_uuid() AS parent, pickup_at,"
            + " total_amount, medallion FROM trips, generate_series(1, 2)");
    queries.put(
        "json",
        "SELECT id, to_jsonb(t) AS body, repeat(md5(id::text) || ' ', 30) AS note"
            + " FROM trips t WHERE id % 8 = 0");
    queries.put("wide", "SELECT id, " + columns + " FROM trips WHERE id % 16 = 0");
    for (Map.Entry<String, String> table : queries.entrySet()) {
      if (Options.wants(table.getKey())) {
        measure(BenchTable.of(database, table.getKey(), table.getValue()));
      }
    }
  }

  /** MySQL has the same trips, so they count as the same bytes. */
  private void measureOtherDatabases(double tripBytes) throws SQLException {
    if (Options.wants("mysql")) {
      try (TripsDatabase mysql = StockSource.MYSQL.startDatabase()) {
        mysql.create(ROWS);
        measure("mysql", tripBytes, () -> bench.ours(mysql));
        costs.rest();
      }
    }
    if (Options.wants("mongodb")) {
      try (MongoTrips mongo = (MongoTrips) StockSource.MONGODB.startDatabase()) {
        mongo.create(ROWS);
        NestedTrips.create(mongo);
        for (String collection : List.of(TripsDatabase.TABLE, NestedTrips.COLLECTION)) {
          measureAlways(
              "mongodb " + collection,
              ROWS,
              NestedTrips.bytesPerDocument(mongo, collection),
              () ->
                  bench
                      .ours(mongo, folder -> new IcebergTrips(folder, mongo.schema(), collection))
                      .withSource(
                          Map.of("collection.include.list", mongo.schema() + "\\." + collection)));
        }
        costs.rest();
      }
    }
  }

  private void measure(BenchTable table) throws SQLException {
    measureAlways(table.name(), table.rows(), table.bytesPerRow(), () -> table.intoIceberg(bench));
  }

  private void measure(String name, double bytesPerRow, Supplier<Contender<?>> pipelines) {
    if (Options.wants(name)) {
      measureAlways(name, ROWS, bytesPerRow, pipelines);
    }
  }

  private void measureAlways(
      String name, long rows, double bytesPerRow, Supplier<Contender<?>> pipelines) {
    costs.next(pipelines.get()).load(rows);
    costs.note(name, costs.next(pipelines.get()).load(rows), rows, bytesPerRow);
  }
}
