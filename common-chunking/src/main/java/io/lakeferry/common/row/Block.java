package io.lakeferry.common.row;

import io.lakeferry.common.model.TableSchema;

/** Some rows of one schema, laid out by row or by column. */
public interface Block {
  TableSchema schema();

  int count();

  /** The same, one row after another. It may have to convert them. */
  RowBlock rows();
}
