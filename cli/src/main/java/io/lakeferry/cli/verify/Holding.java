package io.lakeferry.cli.verify;

/**
 * What one side holds under one key.
 *
 * @param checksum the sum of the rows' hashes
 * @param stamp the sum of the rows' {@linkplain io.lakeferry.cli.lake.LakeVersion.Rows stamps}
 * @param place the number of the source's chunk or the lake's part that has the rows
 */
record Holding(long rows, long checksum, int stamp, int place) {
  static final int NOWHERE = -1;
  static final int SEVERAL = -2;
  static final Holding NOTHING = new Holding(0, 0, 0, NOWHERE);

  Holding plus(long rowHash, int rowStamp, int rowPlace) {
    return new Holding(
        rows + 1,
        checksum + rowHash,
        stamp + rowStamp,
        rows == 0 || place == rowPlace ? rowPlace : SEVERAL);
  }

  boolean hasRowsOf(Holding other) {
    return rows == other.rows && checksum == other.checksum;
  }
}
