package io.lakeferry.common.page;

import io.lakeferry.common.TableException;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.RowWriter;
import java.util.function.Consumer;

/** Cuts a sequence of rows of one schema into payloads, by row count and by bytes. */
public final class PayloadCutter implements RowWriter {
  private final TableId table;
  private final TableSchema schema;
  private final int maxRows;
  private final boolean changes;
  private final Consumer<Payload> full;
  private final CellWriter cells = new CellWriter();
  private int rows;
  private int rowsEnd;

  private PayloadCutter(
      TableId table, TableSchema schema, int maxRows, boolean changes, Consumer<Payload> full) {
    this.table = table;
    this.schema = schema;
    this.maxRows = maxRows;
    this.changes = changes;
    this.full = full;
  }

  /** Hands each payload to {@code full} as soon as the next row does not fit into it. */
  public static PayloadCutter ofRows(
      TableId table, TableSchema schema, int maxRows, Consumer<Payload> full) {
    return new PayloadCutter(table, schema, maxRows, false, full);
  }

  /** The same for changes, which are not laid out by column. */
  public static PayloadCutter ofChanges(
      TableId table, TableSchema schema, int maxRows, Consumer<Payload> full) {
    return new PayloadCutter(table, schema, maxRows, true, full);
  }

  @Override
  public CellWriter cells() {
    return cells;
  }

  @Override
  public void endRow() {
    int rowSize = cells.size() - rowsEnd;
    if (rowSize > Payload.MAX_ROW_BYTES) {
      throw new TableException(
          ("Table %s has a row of %d bytes, and the limit is %d. Shorten or delete that row, then"
                  + " give full.refresh a new value.")
              .formatted(table, rowSize, Payload.MAX_ROW_BYTES));
    }
    if (rows == maxRows || (rows > 0 && cells.size() > Payload.MAX_BYTES)) {
      full.accept(take());
    }
    if (rowSize > Payload.MAX_BYTES) {
      cutLargeRow(rowSize);
    } else {
      rows++;
      rowsEnd = cells.size();
    }
  }

  private void cutLargeRow(int rowSize) {
    for (int start = 0; start < rowSize; start += Payload.MAX_BYTES) {
      int length = Math.min(Payload.MAX_BYTES, rowSize - start);
      int ending = start + length == rowSize ? 1 : 0;
      full.accept(Payload.of(schema, ending, cells.buffer(), start, length));
    }
    cells.clear();
  }

  /** The rows that are not yet in a payload. */
  public int rows() {
    return rows;
  }

  /** Moves the rows that are not yet in a payload to the end of a buffer, uncompressed. */
  public void moveTo(CellWriter target) {
    target.writeRaw(cells.buffer(), 0, rowsEnd);
    forgetRows();
  }

  /** Removes the rows that are not yet in a payload, which may be none. */
  public Payload take() {
    Payload payload =
        changes
            ? Payload.of(schema, rows, cells.buffer(), 0, rowsEnd)
            : Payload.ofRows(schema, rows, cells.buffer(), rowsEnd);
    forgetRows();
    return payload;
  }

  private void forgetRows() {
    cells.discard(rowsEnd);
    rows = 0;
    rowsEnd = 0;
  }
}
