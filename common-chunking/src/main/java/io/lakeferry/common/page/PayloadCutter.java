package io.lakeferry.common.page;

import io.lakeferry.common.TableException;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.RowWriter;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;

/** Cuts a sequence of rows of one schema into payloads, by row count and by bytes. */
public final class PayloadCutter implements RowWriter {
  /** In a 1 GB heap, G1 gives an array of 512 KB or more a region of its own. */
  private static final int WANTED_STRIP_BYTES = 450_000;

  private final TableId table;
  private final TableSchema schema;
  private final int maxRows;
  private final boolean changes;
  private final Consumer<Payload> full;
  private final CellWriter cells = new CellWriter();
  private int mostBytes = Payload.MAX_BYTES;
  private int rows;

  /** Where each row starts, and where the last one ends. */
  private int[] bounds = new int[2];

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
    int rowSize = cells.size() - bounds[rows];
    if (rowSize > Payload.MAX_ROW_BYTES) {
      throw new TableException(
          ("Table %s has a row of %d bytes, and the limit is %d. Shorten or delete that row, then"
                  + " give full.refresh a new value.")
              .formatted(table, rowSize, Payload.MAX_ROW_BYTES));
    }
    if (rows == maxRows
        || (rows > 0 && (cells.size() > mostBytes || rowSize > Payload.MAX_BYTES))) {
      full.accept(take());
    }
    if (rowSize > Payload.MAX_BYTES) {
      cutLargeRow(rowSize);
    } else {
      if (++rows == bounds.length) {
        bounds = Arrays.copyOf(bounds, 2 * rows);
      }
      bounds[rows] = cells.size();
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
    target.writeRaw(cells.buffer(), 0, bounds[rows]);
    forgetRows();
  }

  /** The bytes of rows at which it cuts the next payload. */
  public int mostBytes() {
    return mostBytes;
  }

  /**
   * Removes the rows that are not yet in a payload, which may be none. If they turn out to need
   * several, it hands the others over first.
   */
  public Payload take() {
    Payload payload = changes ? byRow(0, rows) : byColumn(0, rows).orElseGet(this::cutAgain);
    forgetRows();
    mostBytes = mostBytesAfter(payload);
    return payload;
  }

  /** Cuts at the size that fits in any layout, and returns the last payload. */
  private Payload cutAgain() {
    int first = 0;
    for (int row = 1; row < rows; row++) {
      if (bounds[row + 1] - bounds[first] > Payload.MAX_BYTES) {
        full.accept(inAnyLayout(first, row));
        first = row;
      }
    }
    return first == 0 ? byRow(0, rows) : inAnyLayout(first, rows);
  }

  private Payload inAnyLayout(int first, int end) {
    return byColumn(first, end).orElseGet(() -> byRow(first, end));
  }

  private Optional<Payload> byColumn(int first, int end) {
    return Payload.byColumn(schema, cells.buffer(), Arrays.copyOfRange(bounds, first, end + 1));
  }

  private Payload byRow(int first, int end) {
    int start = bounds[first];
    return Payload.of(schema, end - first, cells.buffer(), start, bounds[end] - start);
  }

  /** Documents are mostly names, and each page costs a request to the broker and a fetch. */
  private int mostBytesAfter(Payload last) {
    if (!last.byColumn()
        || schema.columns().stream().noneMatch(column -> column.type().equals(LakeType.FIELDS))) {
      return Payload.MAX_BYTES;
    }
    long fitting = (long) WANTED_STRIP_BYTES * last.size() / last.stripBytes();
    return (int) Math.max(Payload.MAX_BYTES, Math.min(Payload.MAX_BYTES_BY_COLUMN, fitting));
  }

  private void forgetRows() {
    cells.discard(bounds[rows]);
    rows = 0;
  }
}
