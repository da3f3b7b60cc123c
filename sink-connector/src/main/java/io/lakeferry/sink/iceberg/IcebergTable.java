package io.lakeferry.sink.iceberg;

import io.lakeferry.common.model.TableSchema;
import io.lakeferry.sink.iceberg.catalog.CatalogConfig;
import io.lakeferry.sink.iceberg.catalog.LakeCatalog;
import io.lakeferry.sink.lake.LakeName;
import io.lakeferry.sink.lake.LakeTable;
import io.lakeferry.sink.lake.TableEdit;
import io.lakeferry.sink.lake.TableFacts;
import io.lakeferry.sink.lake.TableState;
import io.lakeferry.sink.lake.TableType;
import io.lakeferry.sink.parquet.FileLimits;
import io.lakeferry.sink.shape.RowSorter;
import io.lakeferry.sink.shape.Shape;
import io.lakeferry.sink.work.WorkDir;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.jspecify.annotations.Nullable;

/** One Iceberg table. Between edits it keeps its metadata, its files and their key index. */
final class IcebergTable implements LakeTable {
  private final LakeName name;
  private final LakeCatalog catalog;
  private final CatalogEntry entry;
  private final LostFiles lostFiles;
  private final WorkDir workDir;
  private final FileLimits limits;
  private final FileFormat format;
  private final TableType type;
  private final Shape shape;
  private final long sortBytes;
  private final Map<String, String> createProperties;
  private final AtomicInteger lastFieldId = new AtomicInteger();
  private final EditLedger ledger;
  private final UpkeepContext upkeepContext;
  private final TableUpkeep upkeep;
  private @Nullable LiveFiles cache;
  private boolean closed;
  private volatile @Nullable TableFacts facts;

  IcebergTable(
      LakeName name,
      LakeCatalog catalog,
      CatalogConfig config,
      WorkDir workDir,
      FileLimits limits,
      FileFormat format,
      TableType type,
      Shape shape,
      long sortBytes,
      Map<String, String> createProperties,
      boolean takeover,
      UpkeepContext upkeepContext) {
    this.name = name;
    this.catalog = catalog;
    this.workDir = workDir;
    this.limits = limits;
    this.format = format;
    this.type = type;
    this.shape = shape;
    this.sortBytes = sortBytes;
    this.createProperties = createProperties;
    this.ledger = new EditLedger(name, config.entryId(name));
    this.upkeepContext = upkeepContext;
    Expiry expiry = new Expiry(name, upkeepContext, config.comparesWholeVersions());
    this.entry =
        new CatalogEntry(name, catalog, config, upkeepContext.clock(), takeover, expiry::inPassing);
    this.lostFiles = new LostFiles(name, entry);
    this.upkeep =
        new TableUpkeep(
            this, upkeepContext, expiry, new Cleaner(name, entry, lostFiles, upkeepContext));
  }

  @Override
  public TableState read() {
    Optional<StagedTable> found = entry.reload();
    found.ifPresentOrElse(table -> saw(table.current()), () -> catalog.checkName(name));
    return found
        .map(table -> MirrorProperties.state(name, table))
        .orElseGet(TableState.Vacant::new);
  }

  void saw(TableMetadata metadata) {
    facts = SnapshotFacts.of(metadata);
  }

  @Override
  public Optional<TableFacts> facts() {
    return Optional.ofNullable(facts);
  }

  @Override
  public TableEdit replace(TableSchema schema) {
    Optional<StagedTable> existing = entry.reload();
    StagedTable start = existing.orElseGet(() -> stage(schema));
    TableMetadata metadata = start.current();
    Draft.Kind kind = existing.isPresent() ? Draft.Kind.REPLACE : Draft.Kind.CREATE;
    Layout layout = Layout.replacing(name, kind.schemaOf(metadata), schema, newFieldIds(metadata));
    return new IcebergEdit(
        this, new Draft(kind, start, layout, shape), new LiveFiles(name, workDir));
  }

  private StagedTable stage(TableSchema schema) {
    Map<String, String> properties = new HashMap<>(MirrorProperties.DEFAULTS);
    properties.put(TableProperties.FORMAT_VERSION, "2");
    if (type == TableType.COPY_ON_WRITE) {
      properties.putAll(MirrorProperties.COPY_ON_WRITE);
    }
    properties.putAll(createProperties);
    Layout proposed =
        Layout.replacing(name, new Schema(), schema, new AtomicInteger()::incrementAndGet);
    return entry.stage(proposed.schema(), properties);
  }

  @Override
  public TableEdit change() {
    StagedTable start =
        entry
            .load()
            .filter(found -> found.current().properties().containsKey(MirrorProperties.PROGRESS))
            .orElseThrow(() -> Refusals.conflict(name, "it is not a mirror any more"));
    Ancestry.check(name, start);
    lostFiles.check();
    LiveFiles live = takeCache();
    try {
      live.follow(start);
      return lostFiles.watch(new IcebergEdit(this, draft(start), live));
    } catch (RuntimeException e) {
      live.close();
      lostFiles.refuseIfLost(e);
      throw e;
    }
  }

  @Override
  public void upkeep(TableState expected) {
    lostFiles.explaining(() -> upkeep.run(new UpkeepCommit(name, entry, ledger, expected)));
  }

  /** A draft that builds on this version. */
  Draft draft(StagedTable start) {
    TableMetadata metadata = start.current();
    Layout layout =
        new Layout(name, RenamedFields.schemaOf(metadata), MirrorProperties.keyIds(metadata));
    return new Draft(Draft.Kind.CHANGE, start, layout, shape);
  }

  /** Lends out the files of this version with their key index. The work keeps them up to date. */
  void withLiveFiles(StagedTable current, Consumer<LiveFiles> work) {
    Ancestry.check(name, current);
    LiveFiles live = takeCache();
    try {
      live.follow(current);
      work.accept(live);
    } catch (RuntimeException e) {
      live.close();
      throw e;
    }
    keep(live);
  }

  WorkDir workDir() {
    return workDir;
  }

  /** Begins an edit of rows, or a rewrite that changes none. */
  EditFiles newFiles(StagedTable start, boolean rewrite) {
    long now = DeleteAge.rounded(upkeepContext.now(), upkeepContext.settings().eraseWithinMs());
    return new EditFiles(start, ledger, rewrite, now);
  }

  /** Edits that run side by side draw from one counter, so that their new fields never clash. */
  IntSupplier newFieldIds(TableMetadata metadata) {
    lastFieldId.accumulateAndGet(metadata.lastColumnId(), Math::max);
    return lastFieldId::incrementAndGet;
  }

  LakeName name() {
    return name;
  }

  LostFiles lostFiles() {
    return lostFiles;
  }

  CatalogEntry catalog() {
    return entry;
  }

  TableType type() {
    return type;
  }

  Shape shape() {
    return shape;
  }

  RowSorter sorter() {
    return new RowSorter(workDir, sortBytes);
  }

  FileFormat format() {
    return format;
  }

  FileLimits limits() {
    return limits;
  }

  private synchronized LiveFiles takeCache() {
    LiveFiles taken = cache == null ? new LiveFiles(name, workDir) : cache;
    cache = null;
    return taken;
  }

  /** Keeps the files for the next edit, which checks that they are still the table's. */
  synchronized void keep(LiveFiles live) {
    if (cache != null) {
      cache.close();
    }
    cache = live;
    if (closed) {
      close();
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    upkeep.close();
    takeCache().close();
  }
}
