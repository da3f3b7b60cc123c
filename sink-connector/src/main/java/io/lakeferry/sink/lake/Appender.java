package io.lakeferry.sink.lake;

import io.lakeferry.common.parquet.BatchConsumer;

/**
 * An appender writes loaded rows to files of the target size. One thread uses it at a time.
 *
 * <p>The rows are in the schema that the edit began with, or in one that it has evolved to. The
 * schema of an appender's rows may only gain optional columns at its end.
 */
public interface Appender extends BatchConsumer, AutoCloseable {
  /** Finishes the open file and gives the files to the edit. */
  @Override
  void close();
}
