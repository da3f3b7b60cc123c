package io.lakeferry.sink.write;

import static java.util.Objects.requireNonNull;

import io.lakeferry.common.model.Change;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.model.Unchanged;
import io.lakeferry.common.row.ChangeCodec;
import io.lakeferry.common.row.RowKey;
import io.lakeferry.sink.sequence.PageErrors;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A round of a merged table with a key. Only each key's last state counts, and every stored copy of
 * a key that was touched is removed.
 */
final class KeyedRound implements MergeRound {
  private final ChangeCodec codec;
  private final Map<RowKey, Integer> removals = new HashMap<>();
  private final PageErrors messages;

  /** The keys that were said to be new, and that no stored row may therefore have. */
  private final Set<RowKey> newKeys = new HashSet<>();

  private Map<RowKey, PendingRow> rows;

  /** Most rounds have no unchanged cell, and need not look through their rows for one. */
  private boolean anyLeftOut;

  /** It starts with the rows that the round before could not resolve. */
  KeyedRound(ChangeCodec codec, PageErrors messages, Map<RowKey, PendingRow> unresolved) {
    this.messages = messages;
    this.codec = codec;
    this.rows = new LinkedHashMap<>(unresolved);
    this.anyLeftOut = !unresolved.isEmpty();
  }

  @Override
  public void add(Change change) {
    if (change instanceof Change.NewKey newKey) {
      requireNew(codec.keyOf(newKey.row()));
      add(newKey.change());
    } else if (change instanceof Change.Insert insert) {
      put(codec.keyOf(insert.row()), new PendingRow(insert.row(), null));
    } else if (change instanceof Change.Delete delete) {
      remove(codec.key(delete.key()));
    } else if (change instanceof Change.Update update) {
      RowKey key = codec.keyOf(update.row());
      @Nullable Object[] oldCells = update.oldKey();
      RowKey oldKey = oldCells == null ? key : codec.key(oldCells);
      PendingRow updated = updated(update, oldKey);
      if (oldCells != null) {
        remove(oldKey);
      }
      put(key, updated);
    }
  }

  private void requireNew(RowKey key) {
    if (rows.containsKey(key)) {
      throw messages.duplicateKey(codec.schema());
    }
    if (!removals.containsKey(key)) {
      newKeys.add(key);
    }
  }

  private PendingRow updated(Change.Update update, RowKey oldKey) {
    @Nullable Object[] cells = update.row();
    if (!Unchanged.isIn(cells)) {
      return new PendingRow(cells, null);
    }
    @Nullable Object[] reread = update.reread();
    if (reread != null) {
      // An unchanged value is never NULL, so one that was read back as NULL has a later change.
      for (int i = 0; i < cells.length; i++) {
        cells[i] = cells[i] == Unchanged.VALUE && reread[i] != null ? reread[i] : cells[i];
      }
      return new PendingRow(cells, null);
    }
    PendingRow earlier = rows.get(oldKey);
    if (earlier != null) {
      return new PendingRow(PendingRow.filled(cells, earlier.cells()), earlier.source());
    }
    return new PendingRow(cells, removals.containsKey(oldKey) ? null : oldKey);
  }

  private void put(RowKey key, PendingRow row) {
    anyLeftOut |= Unchanged.isIn(row.cells());
    removals.put(key, EVERY_COPY);
    rows.put(key, row);
  }

  private void remove(RowKey key) {
    removals.put(key, EVERY_COPY);
    rows.remove(key);
  }

  @Override
  public TableSchema schema() {
    return codec.schema();
  }

  @Override
  public Map<RowKey, Integer> removals() {
    return removals;
  }

  @Override
  public void preview(Consumer<@Nullable Object[]> newRow) {
    rows.values().forEach(row -> newRow.accept(row.cells()));
  }

  @Override
  public boolean standsAlone() {
    return newKeys.isEmpty()
        && (!anyLeftOut || rows.values().stream().allMatch(row -> row.source() == null));
  }

  @Override
  public void forEachRow(OldRows oldRows, Consumer<@Nullable Object[]> newRow) {
    if (!newKeys.isEmpty()) {
      oldRows.read(
          newKeys,
          (key, old) -> {
            throw messages.duplicateKey(codec.schema());
          });
    }
    Map<RowKey, RowKey> waitingBySource = new HashMap<>();
    Map<RowKey, PendingRow> incomplete = new LinkedHashMap<>();
    rows.forEach(
        (key, row) -> {
          if (!anyLeftOut || !Unchanged.isIn(row.cells())) {
            newRow.accept(row.cells());
            return;
          }
          incomplete.put(key, row);
          if (row.source() != null) {
            waitingBySource.put(row.source(), key);
          }
        });
    rows = incomplete;
    if (!waitingBySource.isEmpty()) {
      oldRows.read(
          waitingBySource.keySet(),
          (source, old) ->
              newRow.accept(
                  PendingRow.filled(
                      requireNonNull(rows.remove(waitingBySource.get(source))).cells(), old)));
    }
    // The round removes whatever the sources still are.
    rows.replaceAll((key, row) -> new PendingRow(row.cells(), null));
  }

  @Override
  public Map<RowKey, PendingRow> unresolved() {
    return rows;
  }
}
