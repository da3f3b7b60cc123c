package io.lakeferry.source.mysql.log;

/** A byte in a server's binlog. */
record Place(String file, long offset) {
  private static final int OFFSET_BITS = 36;

  /** Above every place's order, so that switching GTIDs on keeps orders rising. */
  static final long GTID_ORDERS = 1L << 61;

  long order() {
    return (Long.parseLong(file.substring(file.lastIndexOf('.') + 1)) << OFFSET_BITS) + offset;
  }

  @Override
  public String toString() {
    return file + ":" + offset;
  }
}
