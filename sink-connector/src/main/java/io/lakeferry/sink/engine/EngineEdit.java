package io.lakeferry.sink.engine;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.parquet.RowGroup;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.RowKey;
import io.lakeferry.sink.lake.Appender;
import io.lakeferry.sink.lake.EditGuard;
import io.lakeferry.sink.lake.EditRows;
import io.lakeferry.sink.lake.LakeErrors;
import io.lakeferry.sink.lake.NetChanges;
import io.lakeferry.sink.lake.PreparedCommit;
import io.lakeferry.sink.lake.Progress;
import io.lakeferry.sink.lake.TableEdit;
import io.lakeferry.sink.work.MemoryAllowance;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * This is the one {@link TableEdit} of all lake formats. It writes rows to data files as they come,
 * unless they have to be sorted or the format routes them; those wait in the work folder until the
 * commit is prepared.
 */
public final class EngineEdit<D extends DataFileWriter, F> implements TableEdit {
  private final TableContext table;
  private final FormatEdit<D, F> format;
  private final PendingRows pending;
  private final LiveRows live;
  private final EditGuard guard;
  private final Set<LoadAppender> appenders = ConcurrentHashMap.newKeySet();
  private @Nullable SortedLoad sortedLoad;
  private volatile boolean closed;

  public EngineEdit(TableContext table, FormatEdit<D, F> format) {
    this.table = table;
    this.format = format;
    this.pending = new PendingRows(table.workDir());
    this.live = new LiveRows(format, pending);
    this.guard = new EditGuard(table.name().toString());
  }

  @Override
  public synchronized Appender appender() {
    guard.check();
    if (sortedLoad == null && !table.partitioning().isNone()) {
      sortedLoad = new SortedLoad(table);
    }
    LoadAppender appender = new LoadAppender(sortedLoad == null ? null : sortedLoad.appender());
    appenders.add(appender);
    return appender;
  }

  private synchronized Optional<SortedLoad> takeSortedLoad() {
    Optional<SortedLoad> taken = Optional.ofNullable(sortedLoad);
    sortedLoad = null;
    return taken;
  }

  private void writeSortedLoad() {
    try (SortedLoad load = takeSortedLoad().orElse(null)) {
      if (load != null) {
        load.writeTo(format);
      }
    }
  }

  @Override
  public void evolve(TableSchema schema) {
    guard.check();
    if (!pending.canJoin(schema)) {
      guard.step(this::writePending);
    }
    format.evolve(schema);
  }

  @Override
  public void dropColumns(List<String> columns) {
    guard.step(() -> format.dropColumns(columns));
  }

  @Override
  public List<String> columnNames() {
    return format.columnNames();
  }

  @Override
  public Optional<String> note() {
    return format.note();
  }

  @Override
  public void setNote(String note) {
    format.setNote(note);
  }

  @Override
  public EditRows rows() {
    return new RowsView();
  }

  @Override
  public void allowLossOfHistory() {
    format.allowLossOfHistory();
  }

  @Override
  public void truncate() {
    guard.step(
        () -> {
          takeSortedLoad().ifPresent(SortedLoad::close);
          pending.close();
          format.truncate();
        });
  }

  @Override
  public void merge(NetChanges changes) {
    evolve(changes.schema());
    guard.step(this::writeSortedLoad);
    guard.step(() -> run(new RowMerge(table.name(), live, changes)));
  }

  private void run(RowMerge merge) {
    Optional<ChangeRouter> router = format.router();
    if (router.isPresent()) {
      merge.route(router.get());
    } else if (table.partitioning().isNone()) {
      format.add(merge.deleteBeside(() -> writeNewRows(merge)));
    } else {
      PendingSegment segment = pending.newSegment(merge.changes().schema());
      merge.deleteBeside(() -> merge.spillNewRows(segment));
    }
    pending.seal();
  }

  private List<F> writeNewRows(RowMerge merge) {
    try (RollingWriter<D, F> writer = newWriter(merge.changes().schema())) {
      merge.forEachNewRow(writer::write);
      return writer.finish();
    }
  }

  private RollingWriter<D, F> newWriter(TableSchema schema) {
    return new RollingWriter<>(table, format.newFiles(schema));
  }

  /** Writes the pending rows in the schema of the last, which has the columns of all. */
  private void writePending() {
    TableSchema schema = pending.lastSchema().orElse(null);
    if (schema == null || format.router().isPresent()) {
      return;
    }
    MemoryAllowance.current().renew();
    List<? extends StoredColumn> columns = format.storedColumns(schema.columns());
    try (RollingWriter<D, F> writer = newWriter(schema)) {
      format.add(writer.writeAll(rows -> pending.drain(columns, rows)));
    }
  }

  @Override
  public PreparedCommit prepare(Progress next) {
    guard.check();
    if (!appenders.isEmpty()) {
      throw new IllegalStateException("An appender of " + table.name() + " is still open");
    }
    guard.end();
    writeSortedLoad();
    writePending();
    PreparedCommit prepared = format.prepare(next);
    pending.close();
    AtomicBoolean tried = new AtomicBoolean();
    return expected -> {
      if (closed || tried.getAndSet(true)) {
        throw new IllegalStateException("This edit of " + table.name() + " has ended");
      }
      prepared.commit(expected);
    };
  }

  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    boolean intact = !guard.hasEnded();
    guard.end();
    appenders.forEach(LoadAppender::close);
    takeSortedLoad().ifPresent(SortedLoad::close);
    pending.close();
    format.close(intact);
  }

  /**
   * This appender writes one thread's loaded rows. Its methods are synchronized because closing the
   * edit closes it, perhaps from another thread.
   */
  private final class LoadAppender implements Appender {
    private @Nullable Appender sorting;
    private @Nullable RollingWriter<D, F> writer;
    private @Nullable TableSchema schema;

    /** Without an appender that sorts them, the rows go straight to files. */
    LoadAppender(@Nullable Appender sorting) {
      this.sorting = sorting;
    }

    @Override
    public void append(ColumnBatch rows) {
      write(rows.schema(), to -> to.append(rows), to -> to.write(rows));
    }

    @Override
    public void append(RowGroup rows) {
      write(rows.schema(), to -> to.append(rows), to -> to.write(rows));
    }

    private synchronized void write(
        TableSchema next, Consumer<Appender> sort, Consumer<RollingWriter<D, F>> write) {
      if (!appenders.contains(this)) {
        throw new IllegalStateException("This appender of " + table.name() + " has been closed");
      }
      guard.step(
          () -> {
            boolean changed = !next.equals(schema);
            if (changed) {
              expect(next);
            }
            if (sorting != null) {
              sort.accept(sorting);
            } else {
              write.accept(writerFor(next, changed));
            }
          });
    }

    private RollingWriter<D, F> writerFor(TableSchema next, boolean changed) {
      if (writer == null) {
        writer = newWriter(next);
      } else if (changed) {
        writer.widen(format.newFiles(next));
      }
      return writer;
    }

    private void expect(TableSchema next) {
      if (schema != null && !addsColumnsAtEnd(schema.columns(), next.columns())) {
        throw LakeErrors.loadSchemasDiffer();
      }
      format.checkRoomFor(next);
      schema = next;
    }

    @Override
    public synchronized void close() {
      try (RollingWriter<D, F> open = writer) {
        if (open != null && !guard.hasEnded()) {
          guard.step(() -> addLoaded(open.finish()));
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

  private static boolean addsColumnsAtEnd(List<Column> before, List<Column> after) {
    return after.size() > before.size() && after.subList(0, before.size()).equals(before);
  }

  private synchronized void addLoaded(List<F> files) {
    format.add(files);
  }

  private final class RowsView implements EditRows {
    @Override
    public TableSchema schema() {
      return format.schema();
    }

    @Override
    public Optional<LakeType> typeOf(String column) {
      return format.typeOf(column);
    }

    @Override
    public boolean isPartitionedBy(String column) {
      return format.isPartitionedBy(column);
    }

    @Override
    public void read(List<Column> columns, Consumer<CellReader> rows) {
      guard.step(EngineEdit.this::writeSortedLoad);
      live.readAll(columns, rows);
    }

    @Override
    public void read(
        List<Column> key, Set<RowKey> keys, List<Column> columns, Consumer<CellReader> rows) {
      guard.step(EngineEdit.this::writeSortedLoad);
      List<? extends StoredColumn> stored = format.storedColumns(columns);
      live.locate(key, keys)
          .forEach(
              (segment, positions) ->
                  segment.read(stored, positions, (position, cells) -> rows.accept(cells)));
    }

    @Override
    public TableEdit replacement(TableSchema schema) {
      TableEdit edit = new EngineEdit<>(table, format.replacement(schema));
      edit.truncate();
      return edit;
    }
  }
}
