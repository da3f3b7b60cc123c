package io.lakeferry.cli.demo;

import io.lakeferry.cli.servers.Archives;
import io.lakeferry.cli.servers.ConnectClient;
import io.lakeferry.cli.servers.ConnectWorker;
import io.lakeferry.cli.servers.KafkaBroker;
import io.lakeferry.cli.servers.Polling;
import io.lakeferry.cli.servers.ServerException;
import io.lakeferry.cli.servers.TempFolder;
import io.lakeferry.sink.lake.TableType;
import java.io.PrintStream;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Loads a table while it changes, and compares the lake with it. */
final class Demo {
  private static final String PREFIX = "demo";
  private static final String SOURCE = "demo-source";
  private static final String SINK = "demo-sink";
  private static final Duration STALL_LIMIT = Duration.ofMinutes(5);

  private final long rows;
  private final Source source;
  private final Format format;
  private final TableType type;
  private final Path folder;
  private final PrintStream out;

  Demo(long rows, Source source, Format format, TableType type, Path folder, PrintStream out) {
    this.source = source;
    this.format = format;
    this.type = type;
    this.rows = rows;
    this.folder = folder;
    this.out = out;
  }

  /** What {@code --json} prints. */
  record Outcome(boolean equal, long rows, double loadSeconds, String folder) {}

  Outcome run() throws SQLException {
    out.printf(
        "Starting %s, a Kafka broker and a Connect worker. Logs: %s%n", source.title(), folder);
    try (TempFolder plugins = Archives.unzip();
        TripsDatabase database = source.start();
        KafkaBroker broker = KafkaBroker.start(folder.resolve("broker.log"), Map.of());
        ConnectWorker worker =
            ConnectWorker.builder(broker, plugins.path()).start(folder.resolve("worker.log"));
        TripsLake lake = openLake(database.schema())) {
      out.printf(Locale.ROOT, "Creating %,d taxi trips in %s.%n", rows, source.title());
      database.create(rows);
      double seconds = mirror(database, broker, worker.client(), lake);
      return new Outcome(compare(database, lake), rows, seconds, folder.toString());
    }
  }

  private TripsLake openLake(String schema) {
    Path files = folder.resolve("lake");
    return format == Format.HUDI ? new HudiTrips(files, schema) : new IcebergTrips(files, schema);
  }

  /** Returns the seconds that the load took. */
  private double mirror(
      TripsDatabase database, KafkaBroker broker, ConnectClient connect, TripsLake lake)
      throws SQLException {
    String typeName = type.name().toLowerCase(Locale.ROOT);
    Map<String, String> sink = lake.sinkSettings(PREFIX);
    sink.put("table.type", typeName);
    sink.put("commit.interval.ms", "1000");
    String topic = String.join(".", PREFIX, "pages", database.schema(), TripsDatabase.TABLE);
    try (TripTraffic traffic = new TripTraffic(database, rows);
        LoadProgress progress = new LoadProgress(broker, topic)) {
      out.printf(
          "Loading them into %s (%s) while transactions insert, update and delete rows.%n",
          format.title(), typeName);
      long start = System.nanoTime();
      connect.put(SOURCE, database.sourceSettings(PREFIX, broker));
      connect.put(SINK, sink);
      ProgressBar bar = new ProgressBar(out, rows, Boolean.getBoolean("lakeferry.terminal"));
      Duration limit = STALL_LIMIT.plusMillis(rows / 10);
      waitFor(
          "The load",
          limit,
          connect,
          () -> {
            bar.show(progress.rowsInKafka());
            return lake.writtenRows() > 0;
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
      waitFor("Catching up", limit, connect, () -> lake.contains(database.key(lastId)));
      return seconds;
    }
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

  private boolean compare(TripsDatabase database, TripsLake lake) {
    out.println("Comparing every value of every row.");
    Comparison comparison = Comparison.of(database, lake::digest);
    out.printf("  %-11s %s%n", source.title() + ":", comparison.source());
    out.printf("  %-11s %s%n", format.title() + ":", comparison.lake());
    boolean equal = comparison.matches();
    out.println(equal ? "The lake equals the source." : "THE LAKE DIFFERS FROM THE SOURCE.");
    out.printf(
        """

        The table stays on disk. %s
          SELECT payment_type, count(*) FROM trips GROUP BY payment_type;
        """,
        lake.howToOpen());
    return equal;
  }
}
