package io.lakeferry.sink.lake;

import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.RowKey;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Picks each key's old row: any, or else the newest of its {@linkplain NetChanges#versionsOf
 * versions}, without reading the others whole.
 *
 * @param <F> what holds rows
 */
public final class NewestRows<F> {
  private final NetChanges changes;
  private final boolean versioned;
  private final Map<F, RoaringBitmap> candidates = new LinkedHashMap<>();
  private final Map<RowKey, Version<F>> newest = new HashMap<>();

  /** Reads the {@link #columns} of the rows at some positions. */
  @FunctionalInterface
  public interface Reader<F> {
    void read(F file, RoaringBitmap positions, BiConsumer<Integer, CellWriter> rows);
  }

  /** Takes a row's place. */
  @FunctionalInterface
  public interface Places<F> {
    void accept(RowKey key, F file, int position);
  }

  private record Version<F>(String order, F file, int position) {}

  public NewestRows(NetChanges changes) {
    this.changes = changes;
    this.versioned = !changes.versionsOf().isEmpty();
  }

  /** Of all the changes' columns: the one that orders versions, and then those that find them. */
  public <C> List<C> columns(List<C> all) {
    return IntStream.concat(
            IntStream.of(changes.schema().identity()), IntStream.of(changes.identity()))
        .mapToObj(all::get)
        .toList();
  }

  /** Takes a row that has the key, and returns whether to look for more. */
  public boolean offer(RowKey key, F file, int position) {
    if (versioned) {
      candidates.computeIfAbsent(file, any -> new RoaringBitmap()).add(position);
    } else {
      newest.put(key, new Version<>("", file, position));
    }
    return versioned;
  }

  public void pick(Reader<F> reader, Places<F> picked) {
    candidates.forEach(
        (file, positions) ->
            reader.read(
                file,
                positions,
                (position, cells) -> {
                  CellReader in = new CellReader(cells.buffer(), 0, cells.size());
                  String order = String.valueOf(in.readCell(LakeType.STRING));
                  newest.merge(
                      new RowKey(Arrays.copyOfRange(cells.buffer(), in.position(), cells.size())),
                      new Version<>(order, file, position),
                      (one, other) -> one.order.compareTo(other.order) > 0 ? one : other);
                }));
    newest.forEach((key, version) -> picked.accept(key, version.file, version.position));
  }
}
