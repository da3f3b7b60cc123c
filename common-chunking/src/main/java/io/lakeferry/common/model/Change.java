package io.lakeferry.common.model;

import org.jspecify.annotations.Nullable;

/**
 * One change to a table. A row has a cell for each column of its schema; a key has one for each of
 * {@link TableSchema#identity}. Cells hold the classes that {@link LakeType.Kind} names.
 */
@SuppressWarnings("ArrayRecordComponent") // Rows are on the hot path, and are never compared whole.
public sealed interface Change {
  /** A new row. */
  record Insert(@Nullable Object[] row) implements Change {}

  /**
   * A changed row, whose cells may be {@link Unchanged}.
   *
   * @param oldKey present if the key changed, and always for a keyless table
   * @param reread the row as read back from the table after the change, all null if it was gone. A
   *     load takes unchanged cells from here, as no chunk may have seen a row that moved.
   */
  record Update(
      @Nullable Object @Nullable [] oldKey,
      @Nullable Object[] row,
      @Nullable Object @Nullable [] reread)
      implements Change {}

  /** Removes the row with this key, or one of several equal rows of a keyless table. */
  record Delete(@Nullable Object[] key) implements Change {}

  /** Removes every row. */
  record Truncate() implements Change {}
}
