package io.lakeferry.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakeferry.cli.demo.Comparison;
import io.lakeferry.cli.demo.HudiTrips;
import io.lakeferry.cli.demo.IcebergTrips;
import io.lakeferry.cli.demo.PostgresTrips;
import io.lakeferry.cli.demo.RowDigest;
import io.lakeferry.cli.demo.TripsDatabase;
import io.lakeferry.cli.demo.TripsLake;
import io.lakeferry.cli.servers.Archives;
import io.lakeferry.cli.servers.ConnectClient;
import io.lakeferry.cli.servers.ConnectWorker;
import io.lakeferry.cli.servers.KafkaBroker;
import io.lakeferry.cli.servers.PostgresServer;
import io.lakeferry.cli.servers.TempFolder;
import io.lakeferry.it.StockCluster;
import io.lakeferry.it.TestFiles;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Loads the same table through Lakeferry into Hudi and Iceberg, and through Debezium with Apache's
 * Iceberg sink, on one worker for each database. Each is timed from creating its connectors until a
 * commit holds all the rows. A row count of 0 leaves that pipeline out.
 */
class LoadBenchmark {
  private static final long ROWS = Long.getLong("benchmark.rows", 10_000_000);
  private static final long HUDI_ROWS = Long.getLong("benchmark.hudiRows", ROWS);
  private static final long PEER_ROWS = Long.getLong("benchmark.peerRows", 1_000_000);
  private static final boolean SCHEMAS = !Boolean.getBoolean("benchmark.schemaless");

  /** The peer calls classes that Kafka 4.4 has moved. */
  static List<StockSource> sources() {
    return Stream.of(
            System.getProperty("benchmark.source", "postgres,mysql,mongodb").split(",", -1))
        .map(name -> StockSource.valueOf(name.strip().toUpperCase(Locale.ROOT)))
        .toList();
  }

  @ParameterizedTest
  @MethodSource("sources")
  void loadsThroughEachPipeline(StockSource peer) throws Exception {
    try (TempFolder plugins = Archives.unzip();
        TempFolder warehouse = new TempFolder("benchmark");
        TripsDatabase database = start(peer);
        KafkaBroker broker = KafkaBroker.start(TestFiles.log("broker"), Map.of())) {
      StockPipeline.install(peer, plugins.path());
      try (ConnectWorker worker =
          ConnectWorker.builder(broker, plugins.path())
              .release(StockCluster.RELEASE)
              .heap("1g")
              .schemas(SCHEMAS)
              // Once idle, the peer's sink hands over its files only this often (default: 60 s).
              .property("offset.flush.interval.ms", "1000")
              .start(TestFiles.log("worker"))) {
        System.out.println(peer.source.title());
        Loads loads = new Loads(database, broker, worker.client());
        // Each goes before the one that it is measured against, and so meets the colder JVM.
        double hudi =
            loads.lakeferry(
                "Hudi", HUDI_ROWS, new HudiTrips(warehouse.resolve("hudi"), database.schema()));
        double ours =
            loads.lakeferry(
                "Iceberg", ROWS, new IcebergTrips(warehouse.resolve("iceberg"), database.schema()));
        printRatio("Hudi's speed to Iceberg's", hudi, ours);
        double theirs =
            loads.stock(peer, new IcebergTrips(warehouse.resolve("peer"), database.schema()));
        printRatio("Lakeferry's speed to the peer's", ours, theirs);
      }
    }
  }

  private static TripsDatabase start(StockSource peer) {
    return peer == StockSource.POSTGRES
        ? new PostgresTrips(PostgresServer.builder().preferMajor(17).start())
        : peer.source.start();
  }

  private static void printRatio(String label, double speed, double base) {
    if (speed > 0 && base > 0) {
      System.out.printf(Locale.ROOT, "  %s: %.2f%n", label, speed / base);
    }
  }

  /** Runs one load after another from a database. Each returns its rows a second. */
  private static final class Loads {
    private final TripsDatabase database;
    private final KafkaBroker broker;
    private final ConnectClient connect;
    private long createdRows;

    Loads(TripsDatabase database, KafkaBroker broker, ConnectClient connect) {
      this.database = database;
      this.broker = broker;
      this.connect = connect;
    }

    double lakeferry(String format, long rows, TripsLake lake) throws SQLException {
      String prefix = format.toLowerCase(Locale.ROOT);
      Map<String, String> source = database.sourceSettings(prefix, broker);
      return measure(
          "Lakeferry into " + format, rows, source, lake.sinkSettings(prefix), lake, lake::digest);
    }

    double stock(StockSource peer, IcebergTrips lake) throws SQLException {
      return measure(
          "Debezium + Iceberg sink",
          PEER_ROWS,
          StockPipeline.source(peer, database, broker, SCHEMAS),
          StockPipeline.sink(database, broker, lake.catalogProperties()),
          lake,
          () -> lake.digest(peer::usualValue));
    }

    private double measure(
        String label,
        long rows,
        Map<String, String> source,
        Map<String, String> sink,
        TripsLake lake,
        Supplier<RowDigest> digest)
        throws SQLException {
      try (lake) {
        if (rows == 0) {
          return 0;
        }
        if (rows != createdRows) {
          long start = System.nanoTime();
          database.create(rows);
          createdRows = rows;
          System.out.printf(Locale.ROOT, "  (%,d trips made in %.1f s)%n", rows, since(start));
        }
        double seconds = load(rows, source, sink, lake);
        long start = System.nanoTime();
        Comparison comparison = Comparison.of(database, digest);
        assertThat(comparison.lake()).as(label).isEqualTo(comparison.source());
        System.out.printf(
            Locale.ROOT,
            "  %-24s %,11d rows in %6.1f s: %,8.0f rows a second (values checked in %.1f s)%n",
            label,
            rows,
            seconds,
            rows / seconds,
            since(start));
        return rows / seconds;
      }
    }

    private double load(
        long rows, Map<String, String> source, Map<String, String> sink, TripsLake lake) {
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
      double seconds = since(start);
      connect.delete(sourceName);
      connect.delete(sinkName);
      assertThat(lake.writtenRows()).isEqualTo(rows);
      return seconds;
    }

    private static double since(long nanoTime) {
      return (System.nanoTime() - nanoTime) / 1e9;
    }
  }
}
