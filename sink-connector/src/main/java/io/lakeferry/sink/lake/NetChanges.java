package io.lakeferry.sink.lake;

import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.RowKey;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The net effect of many changes: first the removals, then the new rows. */
public interface NetChanges {
  /** In {@link #removals}: however many rows have the key. */
  int EVERY_COPY = Integer.MAX_VALUE;

  TableSchema schema();

  /** For each key, how many live rows with that key to remove. There may be fewer, or none. */
  Map<RowKey, Integer> removals();

  /** Shows the new rows ahead of {@link #forEachRow}. Their cells may still be unchanged. */
  void preview(Consumer<@Nullable Object[]> newRow);

  /** Hands over each new row, complete. Call it once, before the removals take effect. */
  void forEachRow(OldRows oldRows, Consumer<@Nullable Object[]> newRow);

  /** Finds the rows whose unchanged values an update left out. */
  @FunctionalInterface
  interface OldRows {
    /**
     * Hands over one live row, in the changes' schema, for each of the keys that has any. Rows may
     * be large, so they are not collected.
     */
    void read(Set<RowKey> keys, BiConsumer<RowKey, @Nullable Object[]> found);
  }
}
