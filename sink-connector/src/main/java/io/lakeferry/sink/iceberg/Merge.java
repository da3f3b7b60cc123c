package io.lakeferry.sink.iceberg;

import static java.util.Objects.requireNonNull;

import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.RowKey;
import io.lakeferry.sink.iceberg.format.FileColumn;
import io.lakeferry.sink.lake.NetChanges;
import io.lakeferry.sink.lake.NewestRows;
import io.lakeferry.sink.work.SideBySide;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Applies one set of net changes to an edit's rows, whether they are in files or pending. */
final class Merge {
  private final Draft draft;
  private final LiveFiles live;
  private final PendingRows pending;
  private final EditFiles files;
  private final NetChanges changes;
  private final FileIO io;
  private final List<FileColumn> columns;
  private final List<FileColumn> identity;

  /** For the keys that lose only some of their rows, how many they have lost. */
  private final Map<RowKey, Integer> removed = new HashMap<>();

  /** The draft has evolved to the changes' schema. */
  Merge(Draft draft, LiveFiles live, PendingRows pending, EditFiles files, NetChanges changes) {
    this.draft = draft;
    this.live = live;
    this.pending = pending;
    this.files = files;
    this.changes = changes;
    this.io = draft.start().io();
    this.columns = draft.layout().fileColumns(changes.schema());
    this.identity = Arrays.stream(changes.identity()).mapToObj(columns::get).toList();
  }

  List<FileColumn> columns() {
    return columns;
  }

  /**
   * Removes the old rows, and has the new ones written. The caller then adds those to the edit.
   *
   * @param write is given something that hands over the new rows
   */
  <T> T run(Function<Consumer<Consumer<@Nullable Object[]>>, T> write) {
    Consumer<Consumer<@Nullable Object[]>> rows = taker -> changes.forEachRow(this::read, taker);
    if (changes.standsAlone()) {
      return SideBySide.run(this::remove, () -> write.apply(rows));
    }
    T written = write.apply(rows);
    remove();
    return written;
  }

  private void read(Set<RowKey> keys, BiConsumer<RowKey, @Nullable Object[]> found) {
    Map<RowSource, Map<Integer, RowKey>> places = new LinkedHashMap<>();
    NewestRows<RowSource> rows = new NewestRows<>(changes);
    Map<LiveFile, RowSource> stored = new HashMap<>();
    live.find(
        io,
        draft.layout(),
        identity,
        keys,
        (key, file, position) ->
            rows.offer(key, stored.computeIfAbsent(file, this::rowsOf), position));
    pending.find(identity, keys, rows::offer);
    rows.pick(
        (source, positions, cells) -> source.read(rows.columns(columns), positions, cells::accept),
        (key, source, position) ->
            places.computeIfAbsent(source, any -> new HashMap<>()).put(position, key));
    places.forEach(
        (source, keyAt) -> {
          RoaringBitmap positions = new RoaringBitmap();
          keyAt.keySet().forEach(positions::add);
          source.read(
              columns,
              positions,
              (position, cells) ->
                  found.accept(requireNonNull(keyAt.get(position)), decode(cells)));
        });
  }

  private RowSource rowsOf(LiveFile file) {
    return (wanted, positions, rows) -> live.read(io, file, wanted, positions, rows);
  }

  private @Nullable Object[] decode(CellWriter cells) {
    TableSchema schema = changes.schema();
    return NetChanges.OldRows.decode(
        schema,
        new CellReader(cells.buffer(), 0, cells.size()),
        cause -> Refusals.needsReload(draft.layout().table(), cause));
  }

  /** Of equal rows the pending ones go first, which needs no delete file. */
  private void remove() {
    Map<RowKey, Integer> removals = changes.removals();
    pending.find(
        identity,
        removals.keySet(),
        (key, piece, position) -> count(removals, key, () -> pending.delete(piece, position)));
    Collection<RowKey> keys =
        removed.isEmpty()
            ? removals.keySet()
            : removals.keySet().stream().filter(key -> owed(removals, key) > 0).toList();
    Set<LiveFile> touched = new LinkedHashSet<>();
    live.find(
        io,
        draft.layout(),
        identity,
        keys,
        (key, file, position) ->
            count(
                removals,
                key,
                () -> {
                  live.delete(file, position);
                  touched.add(file);
                }));
    touched.forEach(this::thinned);
  }

  /** Removes a row if its key still has to lose one, and returns whether it has to lose more. */
  private boolean count(Map<RowKey, Integer> removals, RowKey key, Runnable removal) {
    int owed = owed(removals, key);
    if (owed > 0) {
      removal.run();
      if (owed != NetChanges.EVERY_COPY) {
        removed.merge(key, 1, Integer::sum);
      }
    }
    return owed > 1;
  }

  private int owed(Map<RowKey, Integer> removals, RowKey key) {
    return removals.getOrDefault(key, 0) - removed.getOrDefault(key, 0);
  }

  private void thinned(LiveFile file) {
    draft.deleteFrom(file);
    if (file.liveRows() == 0) {
      // The draft keeps the file until the commit, and one run takes less than a bit for each row.
      file.deleted().runOptimize();
      live.remove(file);
      if (draft.withdraw(file)) {
        files.delete(file.location());
      }
    }
  }
}
