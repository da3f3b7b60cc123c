package io.lakeferry.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakeferry.cli.demo.ConnectorSettings;
import io.lakeferry.cli.demo.HudiTrips;
import io.lakeferry.cli.demo.IcebergTrips;
import io.lakeferry.cli.demo.RowDigest;
import io.lakeferry.cli.demo.Trips;
import io.lakeferry.cli.demo.TripsLake;
import io.lakeferry.cli.servers.Archives;
import io.lakeferry.cli.servers.ConnectClient;
import io.lakeferry.cli.servers.ConnectWorker;
import io.lakeferry.cli.servers.KafkaBroker;
import io.lakeferry.cli.servers.KafkaRelease;
import io.lakeferry.cli.servers.PostgresServer;
import io.lakeferry.cli.servers.TempFolder;
import io.lakeferry.it.TestDatabase;
import io.lakeferry.it.TestFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.stream.StreamSupport;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.Test;

/**
 * Loads the same table through Lakeferry into Hudi and Iceberg, and through Debezium with Apache's
 * Iceberg sink, on one worker. Each is timed from creating its connectors until a commit holds all
 * the rows. A row count of 0 leaves that pipeline out.
 */
class LoadBenchmark {
  private static final long ROWS = Long.getLong("benchmark.rows", 10_000_000);
  private static final long HUDI_ROWS = Long.getLong("benchmark.hudiRows", ROWS);
  private static final long PEER_ROWS = Long.getLong("benchmark.peerRows", 1_000_000);
  private static final boolean SCHEMAS = !Boolean.getBoolean("benchmark.schemaless");

  /** The peer calls classes that Kafka 4.4 has moved. */
  private static final KafkaRelease RELEASE = new KafkaRelease("4.3.2");

  @Test
  void loadsThroughEachPipeline() throws Exception {
    try (TempFolder plugins = Archives.unzip();
        TempFolder warehouse = new TempFolder("benchmark");
        PostgresServer postgres = PostgresServer.builder().preferMajor(17).start();
        KafkaBroker broker = KafkaBroker.start(TestFiles.log("broker"), Map.of())) {
      StockPipeline.install(plugins.path());
      try (ConnectWorker worker =
          ConnectWorker.builder(broker, plugins.path())
              .release(RELEASE)
              .heap("1g")
              .schemas(SCHEMAS)
              // Once idle, the peer's sink hands over its files only this often (default: 60 s).
              .property("offset.flush.interval.ms", "1000")
              .property("plugin.discovery", "hybrid_warn")
              .start(TestFiles.log("worker"))) {
        // Each goes before the one that it is measured against, and so meets the colder JVM.
        double hudi =
            HUDI_ROWS == 0
                ? 0
                : lakeferry(
                    "Hudi",
                    HUDI_ROWS,
                    postgres,
                    worker.client(),
                    new HudiTrips(warehouse.resolve("hudi")));
        double ours =
            ROWS == 0
                ? 0
                : lakeferry(
                    "Iceberg",
                    ROWS,
                    postgres,
                    worker.client(),
                    new IcebergTrips(catalog(postgres, warehouse.resolve("iceberg"))));
        if (hudi > 0 && ours > 0) {
          System.out.printf(
              Locale.ROOT, "Hudi loads at %.2f times Iceberg's speed.%n", hudi / ours);
        }
        double peer =
            PEER_ROWS == 0 ? 0 : peer(postgres, broker, worker.client(), warehouse.resolve("peer"));
        if (ours > 0 && peer > 0) {
          System.out.printf(Locale.ROOT, "Lakeferry loads %.1f times as fast.%n", ours / peer);
        }
      }
    }
  }

  private static double lakeferry(
      String format, long rows, PostgresServer postgres, ConnectClient connect, TripsLake lake)
      throws SQLException {
    String prefix = format.toLowerCase(Locale.ROOT);
    try (lake;
        TestDatabase database = trips(postgres, rows);
        Connection connection = database.connect()) {
      Map<String, String> source = ConnectorSettings.source(prefix, postgres, database.name());
      double speed =
          time("Lakeferry into " + format, rows, connect, source, lake.sinkSettings(prefix), lake);
      assertThat(lake.digest()).isEqualTo(RowDigest.ofSource(connection, Trips.TABLE));
      return speed;
    }
  }

  private static double peer(
      PostgresServer postgres, KafkaBroker broker, ConnectClient connect, Path warehouse)
      throws SQLException, IOException {
    TestDatabase database = trips(postgres, PEER_ROWS);
    Map<String, String> catalog = catalog(postgres, warehouse);
    try (IcebergTrips lake = new IcebergTrips(catalog)) {
      Map<String, String> source = StockPipeline.source(database, SCHEMAS);
      Map<String, String> sink = StockPipeline.sink(broker, catalog);
      double speed = time("Debezium + Iceberg sink", PEER_ROWS, connect, source, sink, lake);
      // The peer maps some types otherwise, so only its keys are compared.
      try (CloseableIterable<Record> rows =
          IcebergGenerics.read(lake.table()).select("id").build()) {
        assertThat(
                StreamSupport.stream(rows.spliterator(), false)
                    .mapToLong(row -> (Long) row.getField("id"))
                    .sum())
            .isEqualTo(database.queryLong("SELECT sum(id) FROM trips"));
      }
      return speed;
    }
  }

  private static double time(
      String label,
      long rows,
      ConnectClient connect,
      Map<String, String> source,
      Map<String, String> sink,
      TripsLake lake) {
    String sourceName = source.get("topic.prefix") + "-source";
    String sinkName = source.get("topic.prefix") + "-sink";
    long start = System.nanoTime();
    connect.put(sourceName, source);
    connect.put(sinkName, sink);
    await()
        .atMost(Duration.ofMinutes(30))
        .pollInterval(Duration.ofMillis(250))
        .failFast(
            () ->
                assertThat(connect.failure(sourceName).or(() -> connect.failure(sinkName)))
                    .isEmpty())
        .until(() -> lake.writtenRows() >= rows);
    double seconds = (System.nanoTime() - start) / 1e9;
    connect.delete(sourceName);
    connect.delete(sinkName);
    assertThat(lake.writtenRows()).isEqualTo(rows);
    System.out.printf(
        Locale.ROOT,
        "%-24s %,11d rows in %6.1f s: %,8.0f rows a second%n",
        label,
        rows,
        seconds,
        rows / seconds);
    return rows / seconds;
  }

  private static TestDatabase trips(PostgresServer postgres, long rows) throws SQLException {
    TestDatabase database = TestDatabase.create(postgres);
    try (Connection connection = database.connect()) {
      Trips.create(connection, rows);
    }
    // Writing out the new table is no part of either pipeline's work.
    database.execute("CHECKPOINT");
    return database;
  }

  private static Map<String, String> catalog(PostgresServer postgres, Path warehouse) {
    return ConnectorSettings.jdbcCatalog(postgres, TestDatabase.create(postgres).name(), warehouse);
  }
}
