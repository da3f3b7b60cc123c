package io.lakeferry.sink.hudi;

import static java.util.Objects.requireNonNull;

import io.lakeferry.common.TableException;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.Block;
import io.lakeferry.common.row.MalformedDataException;
import io.lakeferry.common.strip.ColumnBlock;
import io.lakeferry.sink.hudi.timeline.Head;
import io.lakeferry.sink.hudi.timeline.Slice;
import io.lakeferry.sink.hudi.timeline.StagedFile;
import io.lakeferry.sink.hudi.timeline.Write;
import io.lakeferry.sink.lake.Appender;
import io.lakeferry.sink.lake.ConflictException;
import io.lakeferry.sink.lake.EditGuard;
import io.lakeferry.sink.lake.EditRows;
import io.lakeferry.sink.lake.NetChanges;
import io.lakeferry.sink.lake.Progress;
import io.lakeferry.sink.lake.TableEdit;
import io.lakeferry.sink.lake.TableState;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes a load's files as it goes, unless they have to be sorted. Changes wait in the work folder,
 * so each file group is written once.
 */
final class HudiEdit implements TableEdit {
  private final TableContext table;
  private final Layout startLayout;
  private final Optional<Head> start;
  private final FileGroups groups;
  private final Consumer<FileGroups> committed;
  private final Map<String, StagedFile> loaded = new HashMap<>();
  private final EditGuard guard;
  private final Set<LoadAppender> appenders = ConcurrentHashMap.newKeySet();
  private volatile Layout layout;
  private List<String> emptied = List.of();
  private boolean loadOutdated;
  private @Nullable Path staging;
  private @Nullable FileMaker loadFiles;
  private @Nullable SortedLoad sorted;
  private List<Slice> copiedFrom = List.of();
  private boolean replacesAll;
  private boolean handedOver;
  private boolean mayLoseHistory;

  /** With no head to start from, it replaces the table. {@code committed} takes over the groups. */
  HudiEdit(
      TableContext table,
      Layout layout,
      Optional<Head> start,
      FileGroups groups,
      Consumer<FileGroups> committed) {
    this.table = table;
    this.guard = new EditGuard(table.name().toString());
    this.startLayout = layout;
    this.layout = layout.shaped(table.shape());
    this.start = start;
    this.groups = groups;
    this.committed = committed;
    this.replacesAll = start.isEmpty();
    table.shape().check(table.name().toString(), layout.schema().columns());
    if (start.isPresent() && !partitionFields(layout).equals(partitionFields(this.layout))) {
      throw new TableException(
          ("Lake table %s is partitioned by %s, and partition.by asks for %s. Hudi cannot change that and keep"
                  + " the table's history. Set partition.by back, or give full.refresh a new value on the source.")
              .formatted(table.name(), layout.shape().partitionBy(), table.shape().partitionBy()));
    }
  }

  private static List<String> partitionFields(Layout layout) {
    return layout.arrangement().partitionFields();
  }

  @Override
  public synchronized Appender appender() {
    guard.check();
    if (sorted == null && !table.shape().isNone()) {
      sorted = new SortedLoad(table, table.shape());
    }
    LoadAppender appender = new LoadAppender(sorted == null ? newLoadGroups() : sorted.newFeed());
    appenders.add(appender);
    return appender;
  }

  private NewGroups newLoadGroups() {
    if (loadFiles == null) {
      loadFiles = new FileMaker(table, layout, staging(), table.timeline().newInstant());
    }
    String instant = loadFiles.instant();
    return new NewGroups(loadFiles.with(layout), "", file -> addLoaded(file, instant));
  }

  private void writeSortedLoad() {
    if (sorted != null) {
      try (NewGroups files = newLoadGroups()) {
        sorted.writeTo(files, layout);
      } finally {
        dropSortedLoad();
      }
    }
  }

  private synchronized void dropSortedLoad() {
    if (sorted != null) {
      sorted.close();
      sorted = null;
    }
  }

  private synchronized void addLoaded(StagedFile file, String instant) {
    loaded.put(file.fileId(), file);
    groups.add(new Slice(file.partition(), file.fileId(), file.path(), instant, List.of()));
  }

  private Path staging() {
    if (staging == null) {
      staging = table.timeline().newStagingFolder();
    }
    return staging;
  }

  @Override
  public void evolve(TableSchema schema) {
    guard.check();
    Layout before = layout;
    Layout after =
        before
            .evolve(schema)
            .orElseThrow(() -> table.needsReload("its key or a column's type has changed"));
    table.shape().check(table.name().toString(), after.schema().columns());
    loadOutdated |= loadFiles != null && after.widens(before);
    layout = after;
  }

  /** Files know a column by its name, so all are written again before another can take that. */
  @Override
  public void dropColumns(List<String> columns) {
    guard.check();
    layout = layout.without(columns);
    emptied = columns.stream().filter(columnNames()::contains).toList();
  }

  @Override
  public List<String> columnNames() {
    return layout.schema().columns().stream().map(Column::name).toList();
  }

  @Override
  public Optional<String> note() {
    return Optional.ofNullable(layout.note());
  }

  @Override
  public void setNote(String note) {
    layout = layout.withNote(note);
  }

  @Override
  public EditRows rows() {
    return new HudiRows(
        () -> layout,
        () -> emptied,
        groups,
        () -> guard.step(this::writeSortedLoad),
        this::replacement);
  }

  private TableEdit replacement(Layout retyped) {
    HudiEdit edit = new HudiEdit(table, retyped, start, new FileGroups(table), committed);
    edit.truncate();
    // A copy of stored rows is no reload, so it may not hide what someone else did to them.
    edit.copiedFrom = start.map(Head::slices).orElse(List.of());
    return edit;
  }

  @Override
  public void allowLossOfHistory() {
    mayLoseHistory = true;
  }

  @Override
  public void truncate() {
    guard.step(groups::close);
    dropSortedLoad();
    replacesAll = true;
  }

  @Override
  public void merge(NetChanges changes) {
    evolve(changes.schema());
    guard.step(this::writeSortedLoad);
    guard.step(() -> new Merge(table, groups, layout, changes).run());
  }

  @Override
  public void commit(TableState expected, Progress next) {
    guard.check();
    if (!appenders.isEmpty()) {
      throw new IllegalStateException("An appender of " + table.name() + " is still open");
    }
    guard.end();
    if (start.isPresent() && !start.get().state().equals(expected)) {
      throw new ConflictException(
          "Another writer has moved the progress of lake table " + table.name() + ".");
    }
    table.timeline().commit(write(), expected, next, mayLoseHistory);
    groups.dropPending();
    handedOver = true;
    committed.accept(groups);
  }

  private Write write() {
    writeSortedLoad();
    // Rows carry their instant, which has to be the newest: a load that others have overtaken is
    // written again.
    boolean onTime =
        loadFiles != null && !loadOutdated && table.timeline().isFree(loadFiles.instant());
    FileMaker maker =
        onTime
            ? requireNonNull(loadFiles).with(layout)
            : new FileMaker(table, layout, staging(), table.timeline().newInstant());
    CommitFiles files = new CommitFiles(table, groups, maker, loaded, onTime);
    boolean reshapes =
        !replacesAll && (!emptied.isEmpty() || !layout.shape().equals(startLayout.shape()));
    // Readers cannot be relied on to widen the values of old files, decimals least of all.
    boolean replaces =
        replacesAll
            || reshapes
            || layout.widens(startLayout)
            || layout.lacksColumnOf(startLayout)
            || needsGroupUnderCompaction();
    if (reshapes) {
      files.reshape(emptied);
    } else if (replaces) {
      files.replace();
    } else {
      files.change(start.orElseThrow().compacting());
    }
    return new Write(
        maker.instant(),
        replaces,
        files.files(),
        Schemas.avro(layout.withAdded()).toString(),
        layout.keyNames(),
        layout.toJson(),
        copiedFrom.isEmpty() ? files.builtOn() : copiedFrom,
        layout.arrangement());
  }

  private boolean needsGroupUnderCompaction() {
    Set<String> compacting = start.orElseThrow().compacting();
    return groups.groups().stream()
        .anyMatch(group -> group.isLogRuledOut() && compacting.contains(group.slice().fileId()));
  }

  /** What a commit has published is no longer in the staging folder, whatever its outcome. */
  @Override
  public void close() {
    guard.end();
    appenders.forEach(LoadAppender::close);
    dropSortedLoad();
    if (!handedOver) {
      groups.close();
    }
    if (staging != null) {
      table.timeline().discard(staging);
      staging = null;
    }
  }

  private synchronized Layout layoutFor(TableSchema rows) {
    Layout now = layout;
    if (!now.schema()
        .union(rows)
        .map(TableSchema::columns)
        .equals(Optional.of(now.schema().columns()))) {
      throw new MalformedDataException("the rows of one load differ in their schema");
    }
    Layout own = now.only(rows);
    // A sorted load is written later, in the types of that moment.
    loadOutdated |= sorted == null && now.widens(own);
    return own;
  }

  private final class LoadAppender implements Appender {
    private final LoadRows files;
    private @Nullable TableSchema schema;

    LoadAppender(LoadRows files) {
      this.files = files;
    }

    @Override
    public void append(Block rows) {
      guard.step(
          () -> {
            if (schema == null || Appender.grows(schema, rows.schema())) {
              schema = rows.schema();
              files.expect(layoutFor(schema));
            }
            if (!(rows instanceof ColumnBlock byColumn && files.tryToAdd(byColumn))) {
              Appender.forEachRow(rows, files::add);
            }
          });
    }

    @Override
    public void close() {
      try (files) {
        if (!guard.hasEnded()) {
          guard.step(files::finish);
        }
      } finally {
        appenders.remove(this);
      }
    }
  }
}
