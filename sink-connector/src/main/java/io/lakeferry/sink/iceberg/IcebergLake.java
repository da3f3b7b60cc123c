package io.lakeferry.sink.iceberg;

import io.lakeferry.common.Threads;
import io.lakeferry.common.config.ConfigProblem;
import io.lakeferry.common.model.TableId;
import io.lakeferry.sink.engine.TableContext;
import io.lakeferry.sink.iceberg.catalog.CatalogCheck;
import io.lakeferry.sink.iceberg.catalog.CatalogConfig;
import io.lakeferry.sink.iceberg.catalog.LazyCatalog;
import io.lakeferry.sink.iceberg.cleaning.SnapshotExpiry;
import io.lakeferry.sink.iceberg.metadata.CatalogEntry;
import io.lakeferry.sink.iceberg.metadata.MirrorProperties;
import io.lakeferry.sink.iceberg.write.IcebergContext;
import io.lakeferry.sink.iceberg.write.UpkeepContext;
import io.lakeferry.sink.lake.Lake;
import io.lakeferry.sink.lake.LakeName;
import io.lakeferry.sink.lake.LakeTable;
import io.lakeferry.sink.settings.SinkSettings;
import io.lakeferry.sink.work.WorkDir;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import org.apache.iceberg.FileFormat;

/** This lake is the tables of one Iceberg catalog. */
public final class IcebergLake implements Lake {
  private static final long MIN_QUIET_MS = Duration.ofMinutes(1).toMillis();
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(2);

  /** Cleaning mostly waits for the storage, one request for each file. */
  private static final int CLEANING_THREADS = 8;

  private final InstantSource clock;
  private final ExecutorService compactions;
  private final Executor cleaning;
  private final SinkSettings settings;
  private final WorkDir workDir;
  private final CatalogConfig config;
  private final LazyCatalog catalog;
  private final Map<String, String> createProperties;

  public IcebergLake(SinkSettings settings, WorkDir workDir) {
    this(
        settings,
        workDir,
        InstantSource.system(),
        Threads.pool("iceberg-compactor", 1),
        Threads.pool("iceberg-cleaner", CLEANING_THREADS));
  }

  /** The lake shuts the executors down when it is closed. */
  IcebergLake(
      SinkSettings settings,
      WorkDir workDir,
      InstantSource clock,
      ExecutorService compactions,
      Executor cleaning) {
    this.cleaning = cleaning;
    this.clock = clock;
    this.compactions = compactions;
    IcebergSettings iceberg = new IcebergSettings(settings.settings());
    this.settings = settings;
    this.workDir = workDir;
    this.config = iceberg.catalog();
    this.catalog = new LazyCatalog(() -> config.open(workDir));
    this.createProperties = iceberg.autoCreateProperties();
  }

  @Override
  public LakeTable table(LakeName name, TableId source) {

    long quietMs = Math.max(MIN_QUIET_MS, 2 * settings.commitIntervalMs());
    UpkeepContext upkeep =
        new UpkeepContext(settings.upkeep(source), quietMs, clock, compactions, cleaning);
    upkeep.settings().warnIfErasingIsDefeated(name);
    SnapshotExpiry expiry = new SnapshotExpiry(name, upkeep, config.comparesWholeVersions());
    IcebergContext context =
        new IcebergContext(
            TableContext.of(settings, name, source, workDir),
            FileFormat.fromString(settings.fileFormat(source)),
            new CatalogEntry(
                name, catalog, config, clock, settings.takeover(source), expiry::withinCommit),
            upkeep);
    return new IcebergTable(catalog, context, createProperties, expiry);
  }

  @Override
  public void connect() {
    catalog.connect();
  }

  @Override
  public List<ConfigProblem> validate() {
    List<ConfigProblem> problems = new ArrayList<>();
    createProperties.forEach(
        (property, value) ->
            MirrorProperties.objection(property, value)
                .map(text -> new ConfigProblem(IcebergSettings.AUTO_CREATE_PREFIX + property, text))
                .ifPresent(problems::add));
    problems.addAll(CatalogCheck.problems(config));
    return problems;
  }

  @Override
  public void close() {
    compactions.shutdown();
    if (cleaning instanceof ExecutorService pool) {
      // A round that is cut short is begun again by the table's next writer.
      pool.shutdownNow();
    }
    boolean unused = Threads.awaitEnd(compactions, CLOSE_TIMEOUT);
    catalog.close();
  }
}
