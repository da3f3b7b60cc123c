package io.lakeferry.sink.lake;

/** How a batch reaches the files that hold the rows it changes. */
public enum TableType {
  /** They stay, and readers apply the changes that are stored beside them. */
  MERGE_ON_READ,
  /** They are written again. */
  COPY_ON_WRITE
}
