package io.lakeferry.sink.hudi;

import io.lakeferry.common.row.CellReader;

/** Where one appender's rows go. */
interface LoadRows extends AutoCloseable {
  /** The rows from here on have these columns: the first, or those before with more at the end. */
  void expect(Layout rows);

  void add(CellReader row);

  void finish();

  @Override
  void close();
}
