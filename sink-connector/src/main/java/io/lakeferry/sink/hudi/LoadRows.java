package io.lakeferry.sink.hudi;

import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.strip.ColumnBlock;

/** Where one appender's rows go. */
interface LoadRows extends AutoCloseable {
  /** The rows from here on have these columns: the first, or those before with more at the end. */
  void expect(Layout rows);

  void add(CellReader row);

  /** Adds nothing, and returns false, if the rows have to come one by one. */
  default boolean tryToAdd(ColumnBlock block) {
    return false;
  }

  void finish();

  @Override
  void close();
}
