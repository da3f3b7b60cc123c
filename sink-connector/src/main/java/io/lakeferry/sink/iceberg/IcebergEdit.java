package io.lakeferry.sink.iceberg;

import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.Block;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.strip.ColumnBlock;
import io.lakeferry.sink.iceberg.format.FileColumn;
import io.lakeferry.sink.lake.Appender;
import io.lakeferry.sink.lake.EditGuard;
import io.lakeferry.sink.lake.EditRows;
import io.lakeferry.sink.lake.NetChanges;
import io.lakeferry.sink.lake.Progress;
import io.lakeferry.sink.lake.TableEdit;
import io.lakeferry.sink.lake.TableState;
import io.lakeferry.sink.lake.TableType;
import io.lakeferry.sink.work.Allowance;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes an edit's data files as it goes, unless they have to be sorted, and its deletes or
 * rewritten files when it commits.
 */
final class IcebergEdit implements TableEdit {
  private static final Logger LOG = LoggerFactory.getLogger(IcebergEdit.class);

  private final IcebergTable table;
  private final Draft draft;
  private final LiveFiles live;
  private final EditFiles files;
  private final PendingRows pending;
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
    this.pending = new PendingRows(table.workDir());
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
    if (!pending.canJoin(schema)) {
      guard.step(this::writePending);
    }
    TableMetadata start = draft.start().current();
    draft.setLayout(draft.layout().evolve(draft.startSchema(), schema, table.newFieldIds(start)));
  }

  @Override
  public void dropColumns(List<String> columns) {
    guard.step(() -> new ColumnRemoval(draft, live, output).apply(columns));
  }

  @Override
  public List<String> columnNames() {
    return draft.layout().schema().columns().stream().map(Layout::columnName).toList();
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
    return new IcebergRows(table, draft, live, this::readable);
  }

  /** Makes every row readable, and returns those that are in no file yet. */
  private PendingRows readable() {
    guard.step(this::writeSortedLoad);
    return pending;
  }

  @Override
  public void truncate() {
    guard.check();
    takeSortedLoad().ifPresent(SortedLoad::close);
    draft.addedFiles().forEach(file -> files.delete(file.location()));
    pending.close();
    draft.dropAllRows();
    live.clear();
  }

  @Override
  public void merge(NetChanges changes) {
    TableSchema schema = changes.schema();
    evolve(schema);
    Merge merge = new Merge(draft, live, pending, files, changes);
    guard.step(
        () -> {
          writeSortedLoad();
          if (draft.shape().isNone()) {
            add(merge.run(rows -> write(merge.columns(), rows)));
          } else {
            pending.add(merge.run(rows -> pending.spill(schema, rows)));
          }
        });
  }

  private List<DataFile> write(
      List<FileColumn> columns, Consumer<Consumer<@Nullable Object[]>> rows) {
    try (RowOutput writer = output.writer(columns)) {
      rows.accept(writer::write);
      return writer.finish();
    }
  }

  private void writePending() {
    Optional<TableSchema> schema = pending.schema();
    if (schema.isEmpty()) {
      return;
    }
    Allowance.current().renew();
    List<FileColumn> columns = draft.layout().fileColumns(schema.get());
    try (RowOutput writer = output.writer(columns)) {
      for (PendingPiece piece : pending.pieces()) {
        piece.read(
            columns,
            piece.livePositions(),
            (position, cells) -> writer.write(new CellReader(cells.buffer(), 0, cells.size())));
      }
      pending.close();
      add(writer.finish());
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
    writePending();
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
    pending.close();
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
