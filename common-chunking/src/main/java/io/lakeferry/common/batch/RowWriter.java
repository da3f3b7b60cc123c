package io.lakeferry.common.batch;

import io.lakeferry.common.model.TableSchema;
import java.util.function.Consumer;

/** A row writer takes a table's rows as a database's reader decodes them into its batch. */
public interface RowWriter {
  /** The batch to whose vectors the reader appends one value each. It is always the same one. */
  ColumnBatch batch();

  /** Ends the row. Blocks while Kafka is behind, and throws if the task is stopping. */
  void endRow();

  /** How many rows the reader may append, column by column, before it has to end them. */
  default int maxRowsAtOnce() {
    return 1;
  }

  /** Ends up to {@link #maxRowsAtOnce} rows. */
  default void endRows(int count) {
    for (int row = 0; row < count; row++) {
      endRow();
    }
  }

  /** Hands over each row as a batch of one, which is valid only during that call. */
  static RowWriter oneByOne(TableSchema schema, Consumer<ColumnBatch> rows) {
    ColumnBatch batch = ColumnBatch.forSingleRows(schema);
    return new RowWriter() {
      @Override
      public ColumnBatch batch() {
        return batch;
      }

      @Override
      public void endRow() {
        batch.endRow();
        rows.accept(batch);
        batch.clear();
      }
    };
  }
}
