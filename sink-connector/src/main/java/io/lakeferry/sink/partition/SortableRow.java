package io.lakeferry.sink.partition;

import io.lakeferry.common.row.CellReader;
import java.util.Arrays;

/**
 * This is an encoded row behind its sort key. The key begins with the row's partition, and goes on
 * with its cluster columns.
 */
public final class SortableRow {
  /** Two object headers, the fields and a reference in a list. */
  private static final int OVERHEAD_BYTES = 80;

  private static final int PREFIX_BYTES = 2 * Long.BYTES;

  final byte[] bytes;
  final int partitionEnd;
  final int keyEnd;
  private final int tag;

  // The key's first bytes decide most comparisons, and spare those a look at the array.
  private final long firstWord;
  private final long secondWord;

  SortableRow(byte[] bytes, int partitionEnd, int keyEnd, int tag) {
    this.bytes = bytes;
    this.partitionEnd = partitionEnd;
    this.keyEnd = keyEnd;
    this.tag = tag;
    this.firstWord = wordAt(0);
    this.secondWord = wordAt(Long.BYTES);
  }

  private long wordAt(int start) {
    long word = 0;
    for (int at = start; at < start + Long.BYTES; at++) {
      word = word << Byte.SIZE | (at < keyEnd ? bytes[at] & 0xff : 0);
    }
    return word;
  }

  public CellReader cells() {
    return new CellReader(bytes, keyEnd, bytes.length);
  }

  /**
   * What the caller gave {@link RowPartitioner#withSortKey}, such as which of its schemas the row
   * is in.
   */
  public int tag() {
    return tag;
  }

  public boolean sharesPartitionWith(SortableRow other) {
    return Arrays.equals(bytes, 0, partitionEnd, other.bytes, 0, other.partitionEnd);
  }

  static int compare(SortableRow one, SortableRow other) {
    if (one.firstWord != other.firstWord) {
      return Long.compareUnsigned(one.firstWord, other.firstWord);
    }
    if (one.secondWord != other.secondWord) {
      return Long.compareUnsigned(one.secondWord, other.secondWord);
    }
    return one.keyEnd == other.keyEnd && one.keyEnd <= PREFIX_BYTES
        ? 0
        : Arrays.compareUnsigned(one.bytes, 0, one.keyEnd, other.bytes, 0, other.keyEnd);
  }

  long heapBytes() {
    return (long) bytes.length + OVERHEAD_BYTES;
  }
}
