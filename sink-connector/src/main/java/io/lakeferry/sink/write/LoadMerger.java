package io.lakeferry.sink.write;

import io.lakeferry.common.model.Change;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.page.SyncMode;
import io.lakeferry.common.row.BatchCells;
import io.lakeferry.common.row.BatchObjects;
import io.lakeferry.common.row.ChangeCodec;
import io.lakeferry.common.row.MalformedDataException;
import io.lakeferry.common.row.RowKey;
import io.lakeferry.sink.lake.NetChanges;
import io.lakeferry.sink.lake.Strategy;
import io.lakeferry.sink.lake.TableEdit;
import io.lakeferry.sink.sequence.LoadedChunk;
import io.lakeferry.sink.sequence.PageErrors;
import io.lakeferry.sink.sequence.TableLoad;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Applies a load that builds on the table's rows, such as a pass or an increment, as the table's
 * strategy says.
 */
final class LoadMerger {
  private final TableEdit edit;
  private final LoadedRows loaded;
  private final List<LoadedChunk> chunks;
  private final PageErrors messages;
  private final RoundLimits limits;
  private final TableSchema schema;
  private long bytesLeft;

  LoadMerger(
      TableEdit edit,
      LoadedRows loaded,
      List<LoadedChunk> chunks,
      PageErrors messages,
      RoundLimits limits) {
    this.messages = messages;
    this.edit = edit;
    this.loaded = loaded;
    this.chunks = chunks;
    this.limits = limits;
    this.schema = loaded.schema();
  }

  void write() {
    edit.evolve(schema);
    TableLoad load = loaded.load();
    boolean keyed = !load.schema().keyless();
    if (load.strategy() == Strategy.MERGE && keyed) {
      inRounds(schema.key(), this::upsert);
    } else if (load.purpose().mode() != SyncMode.CURSOR) {
      if (load.strategy() != Strategy.APPEND) {
        edit.truncate();
      }
      edit.merge(new AddedRows(schema, rows -> forEachRow((row, size) -> rows.accept(row))));
    } else if (keyed) {
      appendNewVersions(load);
    } else {
      throw new MalformedDataException("a cursor pass has no key");
    }
  }

  private void upsert(Map<RowKey, @Nullable Object[]> rows) {
    edit.merge(new KnownRowFilter(schema, List.of(), rows, NetChanges.OldRows::same));
    if (!rows.isEmpty()) {
      MergeRound changed = new KeyedRound(new ChangeCodec(schema), messages, Map.of());
      rows.values().forEach(row -> changed.add(new Change.Insert(row)));
      edit.merge(changed);
    }
  }

  /** A cursor that the source keeps to itself leaves only the values to tell versions apart. */
  private void appendNewVersions(TableLoad load) {
    String cursor = load.purpose().cursor();
    List<String> version =
        Stream.concat(load.schema().key().stream(), Stream.ofNullable(cursor))
            .distinct()
            .map(HistorySchema::nameOf)
            .toList();
    if (!version.stream().allMatch(name -> schema.indexOf(name) >= 0)) {
      throw new MalformedDataException("its cursor is not among its columns");
    }
    HistorySchema form = new HistorySchema(load.schema());
    KnownRowFilter.Known known =
        (oldRows, old, row) -> cursor != null || oldRows.same(old, form.stampedLike(row, old));
    inRounds(
        version,
        rows -> {
          edit.merge(new KnownRowFilter(schema, version, rows, known));
          if (!rows.isEmpty()) {
            edit.merge(new AddedRows(schema, rows.values()::forEach));
          }
        });
  }

  private void inRounds(List<String> key, Consumer<Map<RowKey, @Nullable Object[]>> round) {
    ChangeCodec codec = new ChangeCodec(new TableSchema(schema.columns(), key));
    Map<RowKey, @Nullable Object[]> rows = new LinkedHashMap<>();
    bytesLeft = limits.nextRoundBytes();
    forEachRow(
        (row, size) -> {
          rows.put(codec.keyOf(row), row);
          bytesLeft -= RoundLimits.bytesOf(row, size);
          if (bytesLeft <= 0) {
            round.accept(rows);
            rows.clear();
            bytesLeft = limits.nextRoundBytes();
          }
        });
    if (!rows.isEmpty()) {
      round.accept(rows);
    }
  }

  private void forEachRow(ObjIntConsumer<@Nullable Object[]> rowAndSize) {
    for (LoadedChunk chunk : chunks) {
      loaded.read(
          chunk,
          batch -> {
            limits.checkRunning();
            for (int row = 0; row < batch.size(); row++) {
              rowAndSize.accept(
                  BatchObjects.getRow(batch, row), (int) BatchCells.rowSize(batch, row));
            }
          });
    }
  }

  /**
   * Removes from a set of loaded rows those that the table already has. It adds no rows itself,
   * because a merge's removals have to be known before that merge begins.
   */
  private record KnownRowFilter(
      TableSchema schema,
      List<String> versionsOf,
      Map<RowKey, @Nullable Object[]> rows,
      Known known)
      implements NetChanges {
    /** Says whether a stored row stands for a new one with its key. */
    @FunctionalInterface
    interface Known {
      boolean test(OldRows oldRows, @Nullable Object[] old, @Nullable Object[] row);
    }

    @Override
    public void preview(Consumer<@Nullable Object[]> newRow) {
      rows.values().forEach(newRow);
    }

    @Override
    public void forEachRow(OldRows oldRows, Consumer<@Nullable Object[]> newRow) {
      oldRows.read(
          new HashSet<>(rows.keySet()),
          (key, old) ->
              rows.computeIfPresent(key, (any, row) -> known.test(oldRows, old, row) ? null : row));
    }
  }
}
