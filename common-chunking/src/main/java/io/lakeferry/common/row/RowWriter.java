package io.lakeferry.common.row;

/** Takes a table's rows as they are read, without an object for each value. */
public interface RowWriter {
  /** Where the next row's cells go, one for each column in order. */
  CellWriter cells();

  /** Ends the row. Blocks while Kafka is behind, and throws if the task is stopping. */
  void endRow();
}
