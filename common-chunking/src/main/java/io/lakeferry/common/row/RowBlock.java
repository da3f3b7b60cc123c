package io.lakeferry.common.row;

import io.lakeferry.common.model.TableSchema;

/** Whole encoded rows, or whole encoded changes, one after another. */
@SuppressWarnings("ArrayRecordComponent") // A buffer that is passed on, never compared.
public record RowBlock(TableSchema schema, int count, byte[] bytes) implements Block {
  @Override
  public RowBlock rows() {
    return this;
  }

  public CellReader reader() {
    return new CellReader(bytes);
  }
}
