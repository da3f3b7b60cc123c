package io.lakeferry.it;

/** A table format with a table type. */
public enum LakeKind {
  ICEBERG_MERGE_ON_READ,
  ICEBERG_COPY_ON_WRITE,
  HUDI_MERGE_ON_READ,
  HUDI_COPY_ON_WRITE;

  public boolean isHudi() {
    return this == HUDI_MERGE_ON_READ || this == HUDI_COPY_ON_WRITE;
  }

  public boolean mergesOnRead() {
    return this == ICEBERG_MERGE_ON_READ || this == HUDI_MERGE_ON_READ;
  }

  /** The value of {@code table.type}. */
  public String tableType() {
    return mergesOnRead() ? "merge_on_read" : "copy_on_write";
  }
}
