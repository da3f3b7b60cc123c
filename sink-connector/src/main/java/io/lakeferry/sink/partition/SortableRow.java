package io.lakeferry.sink.partition;

import io.lakeferry.common.row.CellReader;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * This is an encoded row behind its sort key. The key begins with the row's partition, and goes on
 * with its cluster columns.
 */
public final class SortableRow {
  /** Two object headers, the fields and a reference in a list. */
  private static final int OVERHEAD_BYTES = 80;

  private static final int PREFIX_BYTES = 2 * Long.BYTES;

  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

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
    int inKey = Math.min(Long.BYTES, keyEnd - start);
    if (inKey <= 0) {
      return 0;
    }
    byte[] padded =
        start + Long.BYTES <= bytes.length ? bytes : Arrays.copyOf(bytes, start + Long.BYTES);
    return (long) WORD.get(padded, start) & (-1L << ((Long.BYTES - inKey) * Byte.SIZE));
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
