package io.lakeferry.common.parquet;

import java.util.Arrays;

/** This is space that the columns of a row group share, as only one ends a page at a time. */
final class EncodingBuffers {
  final PageBuffer bytes = new PageBuffer();
  private int[] ids = {};
  private int[] table = {};

  int[] ids(int count) {
    if (ids.length < count) {
      ids = new int[count];
    }
    return ids;
  }

  /** Returns an array that begins with so many zeros. */
  int[] zeros(int count) {
    if (table.length < count) {
      table = new int[count];
    }
    Arrays.fill(table, 0, count, 0);
    return table;
  }
}
