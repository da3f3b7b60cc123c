package io.lakeferry.sink.engine;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.parquet.RowGroup;
import java.io.IOException;

/** This writer fills one data file. After an exception it is only fit to be closed. */
public interface DataFileWriter extends AutoCloseable {
  /** Writes all the rows of a batch, which is valid only during the call. */
  void write(ColumnBatch rows) throws IOException;

  /** Adds a row group without decoding it, or returns false and adds nothing. */
  default boolean copy(RowGroup rows) throws IOException {
    return false;
  }

  long rows();

  /** An estimate of the file's size so far. */
  long bytes();

  /** Frees the writer. An unfinished file is left for the edit to delete. */
  @Override
  void close();
}
