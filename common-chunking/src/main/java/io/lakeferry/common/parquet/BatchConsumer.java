package io.lakeferry.common.parquet;

import io.lakeferry.common.batch.ColumnBatch;

/** This consumer takes loaded rows, which come as batches or as encoded row groups. */
@FunctionalInterface
public interface BatchConsumer {
  /** The batch is valid only during the call. */
  void append(ColumnBatch rows);

  /** Decodes the group. A consumer that can use its chunks as they are overrides this. */
  default void append(RowGroup rows) {
    rows.forEachBatch(this::append);
  }
}
