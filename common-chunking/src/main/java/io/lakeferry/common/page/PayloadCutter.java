package io.lakeferry.common.page;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.batch.RowWriter;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.parquet.RowGroupCodec;
import io.lakeferry.common.parquet.RowGroupEncoder;
import io.lakeferry.common.row.BatchCells;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The payload cutter turns a load's rows into payloads. It gathers them in batches, encodes those
 * as Parquet row groups, and cuts each group into pieces. A batch that no group can hold goes as
 * cells.
 */
public final class PayloadCutter implements RowWriter, AutoCloseable {
  /** A batch of this size stays in the processor's cache between its reader and its encoder. */
  private static final int BATCH_ROWS = 2048;

  /** This leaves the next row room for as many new fields again. */
  private static final int BATCH_CELLS = ColumnBatch.MAX_CELLS / 2;

  /**
   * Even rows of a few bits end their group, so that a small {@code page.size} sends pages soon.
   */
  private static final int MAX_PAGES_BY_ROWS = 64;

  /** In a 1 GB heap, G1 gives an array of 512 KB a region of its own, and base64 adds a third. */
  public static final int PIECE_BYTES = 380_000;

  public static final int MAX_GROUP_BYTES = Payload.MAX_ROW_GROUP_BYTES / 2;
  private static final int MIN_GROUP_BYTES = 1 << 20;

  /** The readers of all of a worker's sources share an eighth of its heap for their row groups. */
  private static final long SHARED_BYTES = Runtime.getRuntime().maxMemory() / 8;

  private static final AtomicInteger OPEN = new AtomicInteger();

  private final int maxRows;
  private final Consumer<Payload> full;
  private final Runnable advanced;
  private final ColumnBatch batch;
  private final int batchRows;
  private final CellCutter cells;
  private final @Nullable RowGroupEncoder groups;

  /**
   * Begins with no rows.
   *
   * @param layout that of row groups, or else cells, which can be read a page at a time
   * @param full takes each payload but the last
   * @param advanced runs after each batch, as a row group may be long in the making
   */
  public PayloadCutter(
      TableId table,
      TableSchema schema,
      int maxRows,
      Payload.Layout layout,
      Consumer<Payload> full,
      Runnable advanced) {
    this.maxRows = maxRows;
    this.full = full;
    this.advanced = advanced;
    this.batch = new ColumnBatch(schema);
    this.batchRows =
        Math.min(maxRows, Math.max(1, Math.min(BATCH_ROWS, BATCH_CELLS / batch.width())));
    this.cells = new CellCutter(table, schema, maxRows, full);
    OPEN.incrementAndGet();
    this.groups =
        layout == Payload.Layout.ROW_GROUP ? new RowGroupEncoder(schema, groupBytes()) : null;
  }

  private static long groupBytes() {
    return Math.max(
        MIN_GROUP_BYTES, Math.min(MAX_GROUP_BYTES, SHARED_BYTES / Math.max(1, OPEN.get())));
  }

  @Override
  public ColumnBatch batch() {
    return batch;
  }

  @Override
  public int maxRowsAtOnce() {
    return batchRows - batch.size();
  }

  @Override
  public void endRow() {
    endRows(1);
  }

  @Override
  public void endRows(int count) {
    batch.endRows(count);
    if (batch.size() >= batchRows
        || batch.variableBytes() >= Payload.MAX_BYTES
        || batch.size() * batch.vectorCount() >= BATCH_CELLS) {
      endBatch();
    }
  }

  private void endBatch() {
    // A sink makes room for a large row only if it comes as cells.
    if (groups != null && batch.variableBytes() <= 2 * Payload.MAX_BYTES && groups.takes(batch)) {
      addTo(groups);
    } else {
      sendGroup();
      addAsCells();
    }
    advanced.run();
  }

  private void addTo(RowGroupEncoder encoder) {
    if (cells.changes() > 0) {
      full.accept(cells.take());
    }
    if (encoder.isFull(groupBytes())
        || encoder.rows() >= Math.min(Integer.MAX_VALUE / 2, (long) MAX_PAGES_BY_ROWS * maxRows)
        || !encoder.hasRoomForFields(batch)) {
      sendGroup();
    }
    encoder.add(batch);
    batch.clear();
  }

  private void addAsCells() {
    int last = batch.size() - 1;
    for (int row = 0; row <= last; row++) {
      BatchCells.writeRow(batch, row, cells.cells());
      if (row == last) {
        // A large row is the last of its batch, and need not be held twice while Kafka takes it.
        batch.clear();
      }
      cells.endChange();
    }
  }

  private void sendGroup() {
    if (groups != null && groups.rows() > 0) {
      full.accept(cutGroup(groups));
    }
  }

  /** Ends the open group, hands over all its pieces but the last, and returns that one. */
  private Payload cutGroup(RowGroupEncoder encoder) {
    int rows = encoder.rows();
    PieceQueue bytes = new PieceQueue();
    RowGroupCodec.encode(encoder.take()).forEach(bytes::add);
    int forRows = Math.min(bytes.size(), (rows - 1) / maxRows + 1);
    for (int left = Math.max(forRows, (bytes.size() - 1) / PIECE_BYTES + 1); ; left--) {
      byte[] piece = bytes.take(bytes.size() / left);
      Payload payload =
          new Payload(
              batch.schema(),
              Payload.Layout.ROW_GROUP,
              rows / left,
              piece.length,
              bytes.size(),
              piece);
      if (left == 1) {
        return payload;
      }
      rows -= payload.count();
      full.accept(payload);
    }
  }

  /**
   * Hands over what is left but for the last payload, and returns that one. It may have no rows.
   */
  public Payload take() {
    if (batch.size() > 0) {
      endBatch();
    }
    return groups != null && groups.rows() > 0 ? cutGroup(groups) : cells.take();
  }

  @Override
  public void close() {
    OPEN.decrementAndGet();
    if (groups != null) {
      groups.close();
    }
  }
}
