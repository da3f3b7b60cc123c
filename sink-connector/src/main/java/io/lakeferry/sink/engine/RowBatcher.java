package io.lakeferry.sink.engine;

import io.lakeferry.common.batch.CellRefusals;
import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.batch.ColumnVector;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.BatchCells;
import io.lakeferry.common.row.BatchObjects;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.sink.lake.LakeName;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The batcher gathers rows that come one at a time into short column batches, which is the only
 * form that a file writer takes. It is not thread-safe.
 */
public final class RowBatcher {
  private static final int MAX_ROWS = 128;
  private static final int MAX_BYTES = 128 << 10;

  private final LakeName table;
  private final ColumnBatch batch;
  private final Consumer<ColumnBatch> taker;
  private long bytes;

  /** A batch is valid until the taker returns. */
  public RowBatcher(LakeName table, List<Column> columns, Consumer<ColumnBatch> taker) {
    this.table = table;
    this.batch = new ColumnBatch(new TableSchema(columns, List.of()));
    this.taker = taker;
  }

  /** Adds a stored row, from a reader that has exactly that row left. */
  public void add(CellReader row) {
    if (row.remaining() >= MAX_BYTES) {
      passOnLarge(row);
      return;
    }
    bytes += row.remaining();
    for (int i = 0; i < batch.width(); i++) {
      BatchCells.readCell(row, batch.column(i));
    }
    endRow();
  }

  /**
   * A value can have hundreds of megabytes, so a large row is a batch of its own and is not copied.
   */
  private void passOnLarge(CellReader row) {
    flush();
    List<ColumnVector> cells = new ArrayList<>();
    batch.schema().columns().forEach(column -> cells.add(BatchCells.viewCell(row, column.type())));
    taker.accept(new ColumnBatch(batch.schema(), cells, 1));
  }

  /** Adds the new row of a change. */
  void add(@Nullable Object[] row) {
    for (int i = 0; i < batch.width(); i++) {
      ColumnVector vector = batch.column(i);
      try {
        BatchObjects.append(vector, row[i]);
      } catch (ClassCastException | ArithmeticException e) {
        throw new CellRefusals(table.toString(), batch.schema().columns().get(i)).otherType();
      }
      if (!vector.holdsNumbers() && vector.hasValue(batch.size())) {
        bytes += BatchCells.valueSize(vector, batch.size());
      }
    }
    endRow();
  }

  private void endRow() {
    batch.endRow();
    if (batch.size() == MAX_ROWS || bytes >= MAX_BYTES) {
      flush();
    }
  }

  /** Hands over the rows that are still gathered. */
  public void flush() {
    if (batch.size() > 0) {
      taker.accept(batch);
      batch.clear();
      bytes = 0;
    }
  }
}
