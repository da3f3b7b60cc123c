package io.lakeferry.it.benchmark;

import io.lakeferry.cli.cluster.Archives;
import io.lakeferry.cli.config.LocalDefaults;
import io.lakeferry.cli.process.Folders;
import io.lakeferry.cli.process.TempFolder;
import io.lakeferry.demo.TripsDatabase;
import io.lakeferry.it.StockCluster;
import io.lakeferry.it.TestFiles;
import io.lakeferry.testkit.ConnectWorker;
import io.lakeferry.testkit.KafkaBroker;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;

/** What the pipelines of one part share: a broker, the plugins and a folder for lakes. */
final class Bench implements AutoCloseable {
  final Figures figures;
  final StockSource peer;
  final KafkaBroker broker = KafkaBroker.startForSpeed(TestFiles.log("broker"));
  private final TempFolder plugins = Archives.unzip();
  private final TempFolder lakes = new TempFolder("benchmark");
  private int pipelines;

  Bench(Figures figures, StockSource peer) {
    this.figures = figures;
    this.peer = peer;
    StockPipeline.install(peer, plugins.path());
  }

  Contender<IcebergTrips> ours(TripsDatabase database) {
    return ours(database, folder -> new IcebergTrips(folder, database.schema()));
  }

  /** Lakeferry as the example configs have it, on a worker that flushes offsets once a minute. */
  <L extends TripsLake> Contender<L> ours(TripsDatabase database, Function<Path, L> format) {
    return lakeferry(database, format, plugins.path())
        .withSource(LocalDefaults.PAGES_AS_BYTES)
        .withSink(LocalDefaults.PAGES_AS_BYTES);
  }

  /** The same with the worker's converter, which every build can use. */
  Contender<IcebergTrips> withJson(TripsDatabase database) {
    return lakeferry(
        database, folder -> new IcebergTrips(folder, database.schema()), plugins.path());
  }

  /** The same from a folder with the plugins of any build. */
  <L extends TripsLake> Contender<L> lakeferry(
      TripsDatabase database, Function<Path, L> format, Path build) {
    String prefix = nextPrefix();
    L lake = format.apply(lakes.resolve(prefix));
    ConnectWorker.Builder worker = worker(build);
    if (Options.PROFILER != null) {
      worker.jvmOption(Options.PROFILER);
    }
    return new Contender<>(
        this, worker, database.sourceSettings(prefix, broker), lake.sinkSettings(prefix), lake);
  }

  Contender<IcebergTrips> stock(TripsDatabase database) {
    String prefix = nextPrefix();
    IcebergTrips lake = new IcebergTrips(lakes.resolve(prefix), database.schema());
    return new Contender<>(
        this,
        // Once idle, the peer's sink hands over its files only this often.
        worker(plugins.path()).property("offset.flush.interval.ms", "1000").heap("4g"),
        StockPipeline.source(prefix, peer, database, broker),
        StockPipeline.sink(prefix, database, broker, lake.catalogProperties()),
        lake);
  }

  /** {@link CpuMeter} knows a source's threads by it. */
  private String nextPrefix() {
    return "src" + ++pipelines;
  }

  private ConnectWorker.Builder worker(Path pluginPath) {
    return ConnectWorker.builder(broker, pluginPath)
        .release(StockCluster.RELEASE)
        .schemas(Options.SCHEMAS);
  }

  /** The size of a pipeline's topics on the broker's disk. */
  long brokerBytes(String prefix) {
    try (Admin admin = broker.admin()) {
      return admin
          .describeLogDirs(List.of(1))
          .allDescriptions()
          .toCompletionStage()
          .toCompletableFuture()
          .join()
          .get(1)
          .values()
          .stream()
          .flatMap(folder -> folder.replicaInfos().entrySet().stream())
          .filter(replica -> replica.getKey().topic().startsWith(prefix + "."))
          .mapToLong(replica -> replica.getValue().size())
          .sum();
    }
  }

  /** Frees the disk, and spares the next pipeline from writing these files out. */
  void remove(String prefix) {
    try (Admin admin = broker.admin()) {
      Set<String> topics =
          admin.listTopics().names().toCompletionStage().toCompletableFuture().join();
      admin
          .deleteTopics(topics.stream().filter(topic -> topic.startsWith(prefix + ".")).toList())
          .all()
          .toCompletionStage()
          .toCompletableFuture()
          .join();
    }
    Folders.delete(lakes.resolve(prefix));
  }

  @Override
  public void close() {
    try (plugins;
        lakes) {
      broker.close();
    }
  }
}
