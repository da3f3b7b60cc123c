package io.lakeferry.sink.iceberg;

import static java.util.Objects.requireNonNull;

import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.Block;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.RowKey;
import io.lakeferry.common.strip.ColumnBlock;
import io.lakeferry.sink.iceberg.format.FileColumn;
import io.lakeferry.sink.lake.Appender;
import io.lakeferry.sink.lake.EditGuard;
import io.lakeferry.sink.lake.EditRows;
import io.lakeferry.sink.lake.NetChanges;
import io.lakeferry.sink.lake.NewestRows;
import io.lakeferry.sink.lake.Progress;
import io.lakeferry.sink.lake.TableEdit;
import io.lakeferry.sink.lake.TableState;
import io.lakeferry.sink.lake.TableType;
import io.lakeferry.sink.work.SideBySide;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes an edit's data files as it goes, and its deletes or rewritten files when it commits. */
final class IcebergEdit implements TableEdit {
  private static final Logger LOG = LoggerFactory.getLogger(IcebergEdit.class);

  private final IcebergTable table;
  private final Draft draft;
  private final LiveFiles live;
  private final EditFiles files;
  private final FileIO io;
  private final NewFiles output;
  private final EditGuard guard;
  private final Set<LoadAppender> appenders = ConcurrentHashMap.newKeySet();
  private @Nullable SortedLoad sortedLoad;
  private boolean closed;
  private boolean keepsFiles;
  private boolean handedOverLiveFiles;

  IcebergEdit(IcebergTable table, Draft draft, LiveFiles live) {
    this.table = table;
    this.guard = new EditGuard(table.name().toString());
    this.draft = draft;
    this.live = live;
    this.files = table.newFiles(draft.start(), false);
    this.io = draft.start().io();
    this.output = new NewFiles(table, draft, files);
  }

  @Override
  public Appender appender() {
    guard.check();
    LoadAppender appender =
        new LoadAppender(draft.shape().isNone() ? null : sortedLoad().appender());
    appenders.add(appender);
    return appender;
  }

  private synchronized SortedLoad sortedLoad() {
    if (sortedLoad == null) {
      sortedLoad = new SortedLoad(output);
    }
    return sortedLoad;
  }

  private synchronized Optional<SortedLoad> takeSortedLoad() {
    Optional<SortedLoad> taken = Optional.ofNullable(sortedLoad);
    sortedLoad = null;
    return taken;
  }

  private void writeSortedLoad() {
    try (SortedLoad load = takeSortedLoad().orElse(null)) {
      if (load != null) {
        add(load.finish());
      }
    }
  }

  @Override
  public void evolve(TableSchema schema) {
    guard.check();
    TableMetadata start = draft.start().current();
    draft.setLayout(draft.layout().evolve(start.schema(), schema, table.newFieldIds(start)));
  }

  @Override
  public List<String> columnNames() {
    return draft.layout().schema().columns().stream().map(NestedField::name).toList();
  }

  @Override
  public Optional<String> note() {
    return draft.note();
  }

  @Override
  public void setNote(String note) {
    draft.setNote(note);
  }

  @Override
  public EditRows rows() {
    return new IcebergRows(table, draft, live, () -> guard.step(this::writeSortedLoad));
  }

  @Override
  public void truncate() {
    guard.check();
    takeSortedLoad().ifPresent(SortedLoad::close);
    draft.addedFiles().forEach(file -> files.delete(file.location()));
    draft.dropAllRows();
    live.clear();
  }

  @Override
  public void merge(NetChanges changes) {
    TableSchema schema = changes.schema();
    evolve(schema);
    List<FileColumn> columns = draft.layout().fileColumns(schema);
    List<FileColumn> identity = Arrays.stream(changes.identity()).mapToObj(columns::get).toList();
    guard.step(
        () -> {
          writeSortedLoad();
          Runnable removal = () -> remove(identity, changes.removals());
          if (changes.standsAlone()) {
            add(SideBySide.run(removal, () -> writeRows(changes, columns, identity)));
          } else {
            List<DataFile> written = writeRows(changes, columns, identity);
            removal.run();
            add(written);
          }
        });
  }

  private List<DataFile> writeRows(
      NetChanges changes, List<FileColumn> columns, List<FileColumn> identity) {
    try (RowOutput writer = output.writer(columns)) {
      changes.forEachRow((keys, found) -> readRows(changes, identity, keys, found), writer::write);
      return writer.finish();
    }
  }

  private void readRows(
      NetChanges changes,
      List<FileColumn> identity,
      Set<RowKey> keys,
      BiConsumer<RowKey, @Nullable Object[]> found) {
    Map<LiveFile, Map<Integer, RowKey>> places = new LinkedHashMap<>();
    NewestRows<LiveFile> rows = new NewestRows<>(changes);
    live.find(io, draft.layout(), identity, keys, rows::offer);
    TableSchema schema = changes.schema();
    List<FileColumn> columns = draft.layout().fileColumns(schema);
    rows.pick(
        (file, positions, cells) ->
            live.read(io, file, rows.columns(columns), positions, cells::accept),
        (key, file, position) ->
            places.computeIfAbsent(file, any -> new HashMap<>()).put(position, key));
    places.forEach(
        (file, keyAt) -> {
          RoaringBitmap positions = new RoaringBitmap();
          keyAt.keySet().forEach(positions::add);
          live.read(
              io,
              file,
              columns,
              positions,
              (position, cells) ->
                  found.accept(requireNonNull(keyAt.get(position)), decode(schema, cells)));
        });
  }

  private @Nullable Object[] decode(TableSchema schema, CellWriter cells) {
    return NetChanges.OldRows.decode(
        schema,
        new CellReader(cells.buffer(), 0, cells.size()),
        cause -> Refusals.needsReload(table.name(), cause));
  }

  private void remove(List<FileColumn> identity, Map<RowKey, Integer> removals) {
    Map<RowKey, Integer> removed = new HashMap<>();
    Set<LiveFile> touched = new LinkedHashSet<>();
    live.find(
        io,
        draft.layout(),
        identity,
        removals.keySet(),
        (key, file, position) -> {
          int wanted = removals.getOrDefault(key, 0);
          if (wanted > 0) {
            live.delete(file, position);
            touched.add(file);
          }
          return wanted == NetChanges.EVERY_COPY
              || (wanted > 1 && removed.merge(key, 1, Integer::sum) < wanted);
        });
    for (LiveFile file : touched) {
      draft.deleteFrom(file);
      if (file.liveRows() == 0) {
        live.remove(file);
        if (draft.withdraw(file)) {
          files.delete(file.location());
        }
      }
    }
  }

  private synchronized void add(List<DataFile> written) {
    for (DataFile file : written) {
      draft.add(live.add(file, List.of()), file);
    }
  }

  @Override
  public void commit(TableState expected, Progress next) {
    guard.check();
    if (!appenders.isEmpty()) {
      throw new IllegalStateException("An appender of " + table.name() + " is still open");
    }
    guard.end();
    writeSortedLoad();
    Upkeep upkeep = table.type() == TableType.COPY_ON_WRITE ? copyOnWrite() : null;
    Commit commit =
        new Commit(
            table.catalog(), draft, files, new DeleteWriter(files, output.options()), upkeep);
    StagedTable published;
    try {
      published = commit.publish(expected, next);
    } finally {
      keepsFiles = commit.mayHaveLanded();
    }
    try {
      draft.touchedOldFiles().forEach(file -> file.setDeleteFiles(shared(file.deleteFiles())));
      if (upkeep != null) {
        upkeep.cleared().forEach(file -> file.setDeleteFiles(List.of()));
      }
      live.committed(published, commit.sequenceBefore());
      if (commit.wasRebased()) {
        live.markOutdated();
      }
      table.keep(live);
      handedOverLiveFiles = true;
    } catch (RuntimeException e) {
      LOG.warn("Committed to {}, but its files will have to be listed again", table.name(), e);
    }
  }

  private Upkeep copyOnWrite() {
    RowCopier copier = new RowCopier(draft, live, output);
    return new CopyOnWrite(draft, live, files, copier, table.limits()).apply();
  }

  /** Another engine's delete file that covers several data files stays in the table. */
  private static List<DeleteFile> shared(List<DeleteFile> deleteFiles) {
    return deleteFiles.stream().filter(file -> !ContentFileUtil.isFileScoped(file)).toList();
  }

  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    boolean untouched = !guard.hasEnded() && !draft.changesRows();
    guard.end();
    appenders.forEach(LoadAppender::close);
    takeSortedLoad().ifPresent(SortedLoad::close);
    files.end();
    if (!keepsFiles) {
      files.deleteAll();
    }
    if (untouched) {
      table.keep(live);
    } else if (!handedOverLiveFiles) {
      live.close();
    }
  }

  /** Synchronized because closing the edit closes it, perhaps from another thread. */
  private final class LoadAppender implements Appender {
    private @Nullable Appender sorting;
    private @Nullable DataWriter writer;
    private @Nullable TableSchema schema;

    /** Without an appender that sorts them, rows go straight to files. */
    LoadAppender(@Nullable Appender sorting) {
      this.sorting = sorting;
    }

    @Override
    public synchronized void append(Block rows) {
      if (!appenders.contains(this)) {
        throw new IllegalStateException("This appender of " + table.name() + " has been closed");
      }
      guard.step(() -> write(rows));
    }

    private void write(Block rows) {
      boolean changed = schema == null || Appender.grows(schema, rows.schema());
      schema = rows.schema();
      List<FileColumn> columns = changed ? draft.layout().fileColumns(schema) : List.of();
      if (sorting != null) {
        sorting.append(rows);
        return;
      }
      if (writer == null) {
        writer = output.inOrder(columns);
      } else if (changed) {
        writer.grow(columns, output.options());
      }
      if (!(rows instanceof ColumnBlock byColumn && writer.tryToWrite(byColumn))) {
        Appender.forEachRow(rows, writer::write);
      }
    }

    @Override
    public synchronized void close() {
      try (DataWriter open = writer) {
        if (open != null && !guard.hasEnded()) {
          guard.step(() -> add(open.finish()));
        }
        if (sorting != null && !guard.hasEnded()) {
          guard.step(sorting::close);
        }
      } finally {
        sorting = null;
        writer = null;
        appenders.remove(this);
      }
    }
  }
}
