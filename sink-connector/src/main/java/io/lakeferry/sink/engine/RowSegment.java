package io.lakeferry.sink.engine;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.BatchCells;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * A segment is a run of rows that each have a position, counted from 0, together with the positions
 * of those that are deleted. A data file is one, and so are a block of a log file and the rows that
 * wait for the commit in the work folder.
 */
public abstract class RowSegment {
  /** A file may pass its size by one batch, so those are short. */
  private static final int COPIED_ROWS = 256;

  private static final long COPIED_BYTES = 128 << 10;

  private @Nullable RoaringBitmap deleted;

  /** Where the segment stands in a key index, or null while none of its rows is in one. */
  IndexedRows.@Nullable Membership membership;

  /** Takes a row, whose cells are valid until it returns. */
  @FunctionalInterface
  public interface RowConsumer {
    void accept(int position, CellReader cells);
  }

  /** The number of rows, deleted or not. */
  public abstract long rowCount();

  /** Reads the rows at these positions in order. A column that the segment lacks is NULL. */
  public abstract void read(
      List<? extends StoredColumn> columns, RoaringBitmap positions, RowConsumer rows);

  /**
   * Hands over all rows from a position on, deleted or not, in batches that each come with the
   * position of their first row. The first batch may begin earlier. Returns false if the segment
   * can give the rest of the rows only through {@link #read}.
   */
  public boolean scan(
      List<? extends StoredColumn> columns, long from, ObjIntConsumer<ColumnBatch> batches) {
    return false;
  }

  /**
   * Reads the deletes that are stored apart from the rows. It is called once, when they are needed.
   */
  protected RoaringBitmap readDeleted() {
    return new RoaringBitmap();
  }

  /** The positions of the deleted rows, whether or not their deletion has been committed. */
  public final RoaringBitmap deleted() {
    if (deleted == null) {
      deleted = readDeleted();
    }
    return deleted;
  }

  public final void delete(int position) {
    deleted().add(position);
    if (membership != null) {
      membership.index().retire(1);
    }
  }

  public final long liveRows() {
    return rowCount() - deleted().getLongCardinality();
  }

  /** Reads every row that is not deleted. */
  public final void readLive(List<? extends StoredColumn> columns, Consumer<CellReader> rows) {
    readLive(columns, (position, cells) -> rows.accept(cells));
  }

  /** Does the same, and tells each row's position too. */
  public final void readLive(List<? extends StoredColumn> columns, RowConsumer rows) {
    RoaringBitmap gone = deleted();
    CellWriter cells = new CellWriter();
    readFrom(
        0,
        columns,
        (batch, first) -> {
          for (int row = 0; row < batch.size(); row++) {
            if (!gone.contains(first + row)) {
              cells.clear();
              BatchCells.writeRow(batch, row, cells);
              rows.accept(first + row, cells.reader());
            }
          }
        },
        rows);
  }

  /**
   * Hands over the live rows in order: in batches as far as {@link #scan} goes, and then as cells.
   */
  public final void copyLive(
      List<? extends StoredColumn> columns,
      Consumer<ColumnBatch> batches,
      Consumer<CellReader> rest) {
    RoaringBitmap gone = deleted();
    ColumnBatch live =
        new ColumnBatch(
            new TableSchema(columns.stream().map(StoredColumn::column).toList(), List.of()));
    int[] rows = new int[COPIED_ROWS];
    readFrom(
        0,
        columns,
        (batch, first) -> {
          long step =
              Math.min(COPIED_ROWS, 1 + COPIED_BYTES * batch.size() / (1 + batch.variableBytes()));
          for (int row = 0; row < batch.size(); ) {
            int count = 0;
            for (; row < batch.size() && count < step; row++) {
              rows[count] = row;
              count += gone.contains(first + row) ? 0 : 1;
            }
            live.clear();
            live.appendRows(batch, rows, count);
            batches.accept(live);
          }
        },
        (position, cells) -> rest.accept(cells));
  }

  /** Does what {@link #scan} can, and then reads the live rows that are left. */
  final void readFrom(
      long from,
      List<? extends StoredColumn> columns,
      ObjIntConsumer<ColumnBatch> batches,
      RowConsumer rest) {
    long[] seen = {from};
    boolean scanned =
        scan(
            columns,
            from,
            (batch, first) -> {
              seen[0] = Math.max(from, (long) first + batch.size());
              batches.accept(batch, first);
            });
    if (!scanned) {
      RoaringBitmap positions = RoaringBitmap.bitmapOfRange(seen[0], rowCount());
      positions.andNot(deleted());
      read(columns, positions, rest);
    }
  }
}
