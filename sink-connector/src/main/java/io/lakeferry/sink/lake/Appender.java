package io.lakeferry.sink.lake;

import io.lakeferry.common.row.RowBlock;

/** Writes loaded rows to files of the target size. One thread uses it at a time. */
public interface Appender extends AutoCloseable {
  /** Adds rows in the schema that the edit began with. */
  void append(RowBlock rows);

  /** Finishes the open file and gives the files to the edit. */
  @Override
  void close();
}
