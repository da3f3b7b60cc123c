package io.lakeferry.sink.index;

import java.util.Arrays;

/**
 * Sorts hashes by their rank. They are evenly spread, so dealing them out does nearly all of it.
 */
final class RankOrder {
  static final int MOST_HASHES = 1 << Run.UNRANKED_BITS;

  private static final int MOST_PILE_BITS = 16;

  private RankOrder() {}

  /** The numbers of the hashes in order, given their high halves as every {@code stride}th word. */
  static int[] of(long[] words, int stride, int count) {
    int pileBits = Math.min(MOST_PILE_BITS, Integer.SIZE - Integer.numberOfLeadingZeros(count | 1));
    int shift = Long.SIZE - pileBits;
    int[] starts = new int[(1 << pileBits) + 1];
    for (int i = 0; i < count; i++) {
      starts[(int) (words[stride * i] >>> shift)]++;
    }
    for (int pile = 1; pile < starts.length; pile++) {
      starts[pile] += starts[pile - 1];
    }
    long[] sorted = new long[count];
    for (int i = count - 1; i >= 0; i--) {
      long high = words[stride * i];
      sorted[--starts[(int) (high >>> shift)]] = Run.rank(high) << Run.UNRANKED_BITS | i;
    }
    for (int pile = 1; pile < starts.length; pile++) {
      if (starts[pile] - starts[pile - 1] > 1) {
        Arrays.sort(sorted, starts[pile - 1], starts[pile]);
      }
    }
    int[] order = new int[count];
    for (int i = 0; i < count; i++) {
      order[i] = (int) (sorted[i] & (MOST_HASHES - 1));
    }
    return order;
  }
}
