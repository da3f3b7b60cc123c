package io.lakeferry.sink.hudi;

import io.lakeferry.common.Threads;
import io.lakeferry.common.config.ConfigProblem;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.parquet.PageCompressor;
import io.lakeferry.sink.engine.TableContext;
import io.lakeferry.sink.hudi.storage.TableStorage;
import io.lakeferry.sink.hudi.timeline.HudiTimeline;
import io.lakeferry.sink.lake.Lake;
import io.lakeferry.sink.lake.LakeName;
import io.lakeferry.sink.lake.LakeTable;
import io.lakeferry.sink.parquet.ParquetOptions;
import io.lakeferry.sink.settings.SinkSettings;
import io.lakeferry.sink.settings.UpkeepSettings;
import io.lakeferry.sink.work.WorkDir;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.ExecutorService;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** This lake is the Hudi tables under {@code hudi.base.path}. */
public final class HudiLake implements Lake {
  private final SinkSettings settings;
  private final HudiSettings hudi;
  private final WorkDir workDir;
  private final TableStorageFactory stores;
  private final InstantSource clock;
  private final ExecutorService compactions;

  public HudiLake(SinkSettings settings, WorkDir workDir) {
    this(
        settings,
        workDir,
        TableStorageFactory.forWriting(new HudiSettings(settings), workDir),
        InstantSource.system(),
        Threads.pool("compaction", 1));
  }

  HudiLake(
      SinkSettings settings,
      WorkDir workDir,
      TableStorageFactory stores,
      InstantSource clock,
      ExecutorService compactions) {
    this.clock = clock;
    this.compactions = compactions;
    this.stores = stores;
    this.settings = settings;
    this.hudi = new HudiSettings(settings);
    this.workDir = workDir;
  }

  @Override
  public LakeTable table(LakeName name, TableId source) {
    UpkeepSettings upkeep = settings.upkeep(source);
    upkeep.warnIfErasingIsDefeated(name);
    TableStorage store = stores.open(name);
    HudiTimeline timeline = new HudiTimeline(hudi.timeline(source), name, store, clock);
    TableContext table = TableContext.of(settings, name, source, workDir);
    ParquetOptions options =
        new ParquetOptions(
            name.toString(),
            CompressionCodecName.ZSTD,
            PageCompressor.FAST_LEVEL,
            table.limits().rowGroupBytes());
    HudiContext context =
        new HudiContext(table, timeline, store, new LogFiles(store, timeline::storage), options);
    return new HudiTable(context, new HudiCompactor(context, upkeep, clock, compactions), upkeep);
  }

  @Override
  public List<ConfigProblem> validate() {
    return stores.validate();
  }

  @Override
  public void close() {
    compactions.shutdown();
    stores.close();
  }
}
