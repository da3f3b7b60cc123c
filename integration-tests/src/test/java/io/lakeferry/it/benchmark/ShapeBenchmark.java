package io.lakeferry.it.benchmark;

import io.lakeferry.demo.PostgresTrips;
import java.io.IOException;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * What other tables and settings cost beside a plain load of the trips: the worker's and the
 * broker's processor time for each byte that PostgreSQL sends. One worker does them all, and each
 * twice, of which the second counts.
 */
class ShapeBenchmark {
  private static final int ROWS = Options.ROWS / 5;

  private final Figures figures = new Figures();
  private Bench bench;
  private Contender<?> previous;
  private final Map<String, Double> nanosPerByte = new LinkedHashMap<>();

  @Test
  void loads() throws Exception {
    try (Bench opened = new Bench(figures, StockSource.POSTGRES);
        PostgresTrips database = new PostgresTrips(StockSource.startPostgres())) {
      bench = opened;
      try {
        BenchTable trips = BenchTable.trips(database, ROWS);
        measureSettings(trips);
        measureTables(database);
        // It comes last, so that it pays for none of the compiling that the others gain from.
        measure("plain", trips, Map.of(), Map.of());
      } finally {
        if (previous != null) {
          previous.close();
        }
      }
    }
    nanosPerByte.forEach(
        (name, nanos) ->
            figures.add(name + ": times the plain load's CPU", nanos / nanosPerByte.get("plain")));
    Report.write("shapes.md", new Report(figures).markdown());
  }

  private void measureSettings(BenchTable trips) throws SQLException {
    measure(
        "masked", trips, Map.of("mask", "medallion:hash", "mask.key", "k".repeat(32)), Map.of());
    measure("appended", trips, Map.of(), Map.of("incremental.strategy", "append"));
    measure("cursor", trips, Map.of("sync.mode", "cursor", "incremental.key", "id"), Map.of());
    measure("partitioned", trips, Map.of(), Map.of("partition.by", "day(pickup_at)"));
    measure("clustered", trips, Map.of(), Map.of("cluster.by", "pickup_zone"));
    measure("Hudi", trips, () -> trips.mirror(bench, folder -> new HudiTrips(folder, "public")));
  }

  private void measureTables(PostgresTrips database) throws SQLException, IOException {
    measure("lineitem", BenchTable.lineitem(database, ROWS / 6e6), Map.of(), Map.of());
    String columns =
        IntStream.range(0, 100)
            .mapToObj(
                n ->
                    "(id * %1$d + pickup_zone) %% 9973 AS n%1$d, left(md5((id %% 5000 + %1$d)::text), 12) AS t%1$d"
                        .formatted(n))
            .collect(Collectors.joining(", "));
    Map<String, String> queries = new LinkedHashMap<>();
    queries.put(
        "uuids",
        "SELECT gen_random_uuid() AS id, gen_random_uuid() AS parent, pickup_at, total_amount, medallion FROM trips");
    queries.put(
        "json",
        "SELECT id, to_jsonb(t) AS body, repeat(md5(id::text) || ' ', 30) AS note FROM trips t WHERE id % 8 = 0");
    queries.put("wide", "SELECT id, " + columns + " FROM trips WHERE id % 16 = 0");
    for (Map.Entry<String, String> table : queries.entrySet()) {
      measure(
          table.getKey(),
          BenchTable.of(database, table.getKey(), table.getValue()),
          Map.of(),
          Map.of());
    }
  }

  private void measure(
      String name, BenchTable table, Map<String, String> source, Map<String, String> sink)
      throws SQLException {
    measure(
        name,
        table,
        () -> {
          Contender<?> pipeline = table.intoIceberg(bench);
          pipeline.source.putAll(source);
          pipeline.sink.putAll(sink);
          return pipeline;
        });
  }

  private void measure(String name, BenchTable table, Supplier<Contender<?>> pipelines)
      throws SQLException {
    load(pipelines.get(), table);
    Contender.Lap lap = load(pipelines.get(), table);
    double nanos = lap.ownCpuSeconds() * 1e9 / table.bytes();
    nanosPerByte.put(name, nanos);
    figures.add(name + ": s", lap.seconds());
    figures.add(name + ": CPU ns a byte", nanos);
  }

  private Contender.Lap load(Contender<?> pipeline, BenchTable table) {
    if (previous != null) {
      pipeline.takeWorkerOf(previous);
    }
    previous = pipeline;
    return pipeline.load(table.rows());
  }
}
