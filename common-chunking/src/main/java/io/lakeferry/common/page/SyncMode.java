package io.lakeferry.common.page;

/** How a source keeps its tables up to date. */
public enum SyncMode {
  /** A load, and then the database's log. */
  CDC,
  /** Whole loads alone. */
  SNAPSHOT,
  /** A load, and then the rows whose cursor has advanced. */
  CURSOR
}
