package io.lakeferry.cli.demo;

import io.lakeferry.cli.servers.Archives;
import io.lakeferry.cli.servers.ConnectClient;
import io.lakeferry.cli.servers.ConnectWorker;
import io.lakeferry.cli.servers.KafkaBroker;
import io.lakeferry.cli.servers.Polling;
import io.lakeferry.cli.servers.PostgresServer;
import io.lakeferry.cli.servers.ServerException;
import io.lakeferry.cli.servers.TempFolder;
import java.io.PrintStream;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;

/** Loads a table while it changes, and compares the lake with it. */
final class Demo {
  private static final String PREFIX = "demo";
  private static final String SOURCE = "demo-source";
  private static final String SINK = "demo-sink";
  private static final String DATABASE = "postgres";
  private static final String CATALOG_DATABASE = "catalog";
  private static final Duration STALL_LIMIT = Duration.ofMinutes(5);

  private final long rows;
  private final Path folder;
  private final PrintStream out;

  Demo(long rows, Path folder, PrintStream out) {
    this.rows = rows;
    this.folder = folder;
    this.out = out;
  }

  /** Returns whether the lake came to equal the source. */
  boolean run() throws SQLException {
    out.println("Starting PostgreSQL, a Kafka broker and a Connect worker. Logs: " + folder);
    try (TempFolder plugins = Archives.unzip();
        PostgresServer postgres = PostgresServer.builder().start();
        KafkaBroker broker = KafkaBroker.start(folder.resolve("broker.log"), Map.of());
        ConnectWorker worker =
            ConnectWorker.builder(broker, plugins.path()).start(folder.resolve("worker.log"));
        Connection connection = postgres.connect(DATABASE);
        Statement statement = connection.createStatement()) {
      out.printf(
          Locale.ROOT, "Creating %,d taxi trips in PostgreSQL %d.%n", rows, postgres.major());
      statement.execute("CREATE DATABASE " + CATALOG_DATABASE);
      Trips.create(connection, rows);
      Map<String, String> catalog =
          ConnectorSettings.jdbcCatalog(postgres, CATALOG_DATABASE, folder.resolve("lake"));
      try (LakeCatalog lake = new LakeCatalog(catalog)) {
        Table table = mirror(postgres, broker, worker.client(), catalog, lake);
        return compare(connection, table);
      }
    }
  }

  private Table mirror(
      PostgresServer postgres,
      KafkaBroker broker,
      ConnectClient connect,
      Map<String, String> catalog,
      LakeCatalog lake)
      throws SQLException {
    Map<String, String> sink = ConnectorSettings.sink(PREFIX, catalog);
    sink.put("commit.interval.ms", "1000");
    try (TripTraffic traffic = new TripTraffic(postgres.connect(DATABASE), rows);
        LoadProgress progress = new LoadProgress(broker, PREFIX + ".pages.public." + Trips.TABLE)) {
      out.println("Loading them into Iceberg while transactions insert, update and delete rows.");
      long start = System.nanoTime();
      connect.put(SOURCE, ConnectorSettings.source(PREFIX, postgres, DATABASE));
      connect.put(SINK, sink);
      ProgressBar bar = new ProgressBar(out, rows, Boolean.getBoolean("lakeferry.terminal"));
      Duration limit = STALL_LIMIT.plusMillis(rows / 10);
      waitFor(
          "The load",
          limit,
          connect,
          () -> {
            bar.show(progress.rowsInKafka());
            return lake.find("public", Trips.TABLE).map(Table::currentSnapshot).isPresent();
          });
      bar.finish();
      double seconds = (System.nanoTime() - start) / 1e9;
      out.printf(
          Locale.ROOT,
          "Loaded in %.1f s from creating the connectors to a readable table: %,.0f rows a second.%n",
          seconds,
          rows / seconds);

      long lastId = traffic.finish();
      out.printf(Locale.ROOT, "Catching up with %,d transactions.%n", traffic.transactions());
      waitFor("Catching up", limit, connect, () -> Trips.contains(table(lake), lastId));
      return table(lake);
    }
  }

  private static Table table(LakeCatalog lake) {
    return lake.find("public", Trips.TABLE).orElseThrow();
  }

  private void waitFor(String what, Duration limit, ConnectClient connect, BooleanSupplier done) {
    boolean inTime =
        Polling.until(
            limit,
            () -> {
              Optional<String> failure = connect.failure(SOURCE).or(() -> connect.failure(SINK));
              if (failure.isPresent()) {
                throw new ServerException(what + " failed: " + failure.get());
              }
              return done.getAsBoolean();
            });
    if (!inTime) {
      throw new ServerException(
          "%s did not end within %d minutes. See the logs in %s."
              .formatted(what, limit.toMinutes(), folder));
    }
  }

  private boolean compare(Connection connection, Table table) throws SQLException {
    out.println("Comparing every value of every row.");
    RowDigest source = RowDigest.ofSource(connection, Trips.TABLE);
    RowDigest lake = RowDigest.ofLake(table);
    out.println("  PostgreSQL: " + source);
    out.println("  Iceberg:    " + lake);
    boolean equal = source.equals(lake);
    out.println(equal ? "The lake equals the source." : "THE LAKE DIFFERS FROM THE SOURCE.");
    out.printf(
        """

        The table stays on disk. To query it in Spark SQL with Iceberg's runtime:
          SET spark.sql.catalog.default_iceberg=org.apache.iceberg.spark.SparkCatalog;
          SET spark.sql.catalog.default_iceberg.type=hadoop;
          SET spark.sql.catalog.default_iceberg.warehouse=%s;
          CREATE TEMPORARY VIEW trips USING iceberg OPTIONS (path '%s');
          SELECT payment_type, count(*) FROM trips GROUP BY payment_type;
        """,
        folder.resolve("lake"), TableUtil.metadataFileLocation(table));
    return equal;
  }
}
