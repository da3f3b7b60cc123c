package io.lakeferry.source.database;

import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.TableId;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a change stream delivers. Events for tables that are not selected may be left out. */
@SuppressWarnings("ArrayRecordComponent") // Rows are on the hot path, and are never compared whole.
public sealed interface LogEvent {
  /** An event about one table. */
  sealed interface OfTable extends LogEvent {
    TableId table();
  }

  /**
   * An insert (only {@code after}), a delete (only {@code before}) or an update. Cells hold the
   * classes that {@link io.lakeferry.common.model.LakeType.Kind} names, or {@link
   * io.lakeferry.common.model.Unchanged}.
   *
   * @param layout the table's columns when the change was made; the same instance while they stay
   *     the same. Whether they are optional is not read.
   * @param before reliable in the cells of the replica identity. An update may lack it if those
   *     cells did not change.
   * @param transaction for {@link ChunkSource#reread}
   */
  record RowChanged(
      TableId table,
      List<Column> layout,
      @Nullable Object @Nullable [] before,
      @Nullable Object @Nullable [] after,
      long transaction,
      boolean update)
      implements OfTable {
    /** For a log in which every update has both rows. */
    public RowChanged(
        TableId table,
        List<Column> layout,
        @Nullable Object @Nullable [] before,
        @Nullable Object @Nullable [] after,
        long transaction) {
      this(table, layout, before, after, transaction, before != null && after != null);
    }
  }

  /** The whole table was emptied. */
  record Truncated(TableId table) implements OfTable {}

  /**
   * The table's rows changed in a way that the log does not list and the catalog may not show.
   *
   * @param reason completes "because ..."
   * @param renamed the new names of columns by their old ones, from a database without column ids
   */
  record Altered(TableId table, Extent extent, String reason, Map<String, String> renamed)
      implements OfTable {
    public Altered(TableId table, Extent extent, String reason) {
      this(table, extent, reason, Map.of());
    }

    /** How much of the lake's table is out of date. */
    public enum Extent {
      /** Only a new column, in which old rows have values. */
      BACKFILLED,
      /** Any of it. */
      REWRITTEN,
      /** All of it: the table is gone, or another has taken its name. */
      REPLACED
    }
  }

  /**
   * A change that cannot be delivered exactly.
   *
   * @param reason names the table and the cause, and the remedy if it is not reloadable
   * @param reloadable whether a new load gets past it, as with a row older than a type change
   */
  record Unreadable(TableId table, String reason, boolean reloadable) implements OfTable {}

  /**
   * The events since the previous commit, if any, are one transaction, which ends here. With none,
   * the order may be the previous one again, which shows that an idle stream is alive.
   *
   * @param at when the transaction committed, in microseconds since 1970; of no meaning without
   *     events
   */
  record Committed(LogPosition position, long at) implements LogEvent {}
}
