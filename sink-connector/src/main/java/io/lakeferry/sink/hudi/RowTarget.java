package io.lakeferry.sink.hudi;

import io.lakeferry.common.row.CellReader;

/** Takes rows, each from where a reader stands. */
interface RowTarget {
  /** A row that this instant writes, with the fields of {@link Layout#fields}. */
  void add(CellReader row);

  /** A stored row, with the fields of {@link Layout#withRowMeta}, which it keeps. */
  void copy(CellReader stored);
}
