package io.lakeferry.common.parquet;

import io.lakeferry.common.batch.ColumnVector;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * This encoder holds a page's numbers as a vector does: a boolean as 0 or 1, and a float as its
 * bits.
 */
final class PageNumbers extends PageValueEncoder {
  /** Numbers within a span of up to this many times their count are looked up in a table. */
  private static final int MAX_SPAN_PER_VALUE = 4;

  private long[] numbers = {};
  private long min;
  private long max;

  PageNumbers(ColumnStorage storage, PageCompressor compressor) {
    super(storage, compressor);
  }

  void add(long number) {
    reserve(1);
    numbers[count++] = number;
  }

  /** Adds the numbers of those of these rows that have one, and returns how many they are. */
  int add(ColumnVector vector, int from, int to) {
    reserve(to - from);
    int before = count;
    count = vector.copyNumbers(from, to, numbers, count);
    return count - before;
  }

  private void reserve(int more) {
    if (more > numbers.length - count) {
      numbers = Arrays.copyOf(numbers, Math.addExact(count, more) + count / 2);
    }
  }

  /** A boolean counts as more than its byte, since it takes eight while the page is open. */
  int width() {
    return Math.max(Integer.BYTES, storage.width());
  }

  @Override
  int bytes() {
    return count * width();
  }

  @Override
  EncodedValues endPage(int nulls) {
    long least = Long.MAX_VALUE;
    long greatest = Long.MIN_VALUE;
    for (int i = 0; i < count; i++) {
      least = Math.min(least, numbers[i]);
      greatest = Math.max(greatest, numbers[i]);
    }
    min = least;
    max = greatest;
    return super.endPage(nulls);
  }

  @Override
  boolean findIds(ColumnDictionary known, int[] ids, int from, int to) {
    int width = storage.width();
    if (Long.compareUnsigned(max - min, (long) MAX_SPAN_PER_VALUE * (to - from)) < 0) {
      return findIdsByTable(known, ids, from, to);
    }
    for (int i = from; i < to; i++) {
      ids[i] = known.idOf(numbers[i], width);
      if (ids[i] == ColumnDictionary.FULL) {
        return false;
      }
    }
    return true;
  }

  /**
   * Most numbers with a dictionary are codes, counts or cents. Each of those is hashed only once.
   */
  private boolean findIdsByTable(ColumnDictionary known, int[] ids, int from, int to) {
    int[] idsPlusOne = scratch.zeros((int) (max - min) + 1);
    for (int i = from; i < to; i++) {
      int place = (int) (numbers[i] - min);
      if (idsPlusOne[place] == 0) {
        int id = known.idOf(numbers[i], storage.width());
        if (id == ColumnDictionary.FULL) {
          return false;
        }
        idsPlusOne[place] = id + 1;
      }
      ids[i] = idsPlusOne[place] - 1;
    }
    return true;
  }

  @Override
  PageStatistics statistics(int nulls, @Nullable ColumnDictionary used) {
    if (count == 0) {
      return new PageStatistics(nulls, 0, null, null);
    }
    return switch (storage.primitive()) {
      case FLOAT, DOUBLE -> floatingStatistics(nulls);
      default -> new PageStatistics(nulls, 0, PageStatistics.bound(min), PageStatistics.bound(max));
    };
  }

  private PageStatistics floatingStatistics(int nulls) {
    double least = asDouble(min);
    double greatest = asDouble(max);
    int nans = 0;
    // Without a sign or a NaN among them, the bits are in the order of their numbers.
    if (min < 0 || Double.isNaN(greatest)) {
      least = Double.POSITIVE_INFINITY;
      greatest = Double.NEGATIVE_INFINITY;
      for (int i = 0; i < count; i++) {
        double value = asDouble(numbers[i]);
        if (Double.isNaN(value)) {
          nans++;
        } else {
          least = Math.min(least, value);
          greatest = Math.max(greatest, value);
        }
      }
    }
    return nans == count
        ? new PageStatistics(nulls, nans, null, null)
        : new PageStatistics(nulls, nans, bound(least), bound(greatest));
  }

  private double asDouble(long bits) {
    return storage.width() == Float.BYTES
        ? Float.intBitsToFloat((int) bits)
        : Double.longBitsToDouble(bits);
  }

  private static byte[] bound(double value) {
    return PageStatistics.bound(Double.doubleToLongBits(value));
  }

  @Override
  ByteBuffer plain() {
    if (storage.primitive() == ColumnStorage.Primitive.BOOLEAN) {
      byte[] bits = new byte[(count + 7) / 8];
      for (int i = 0; i < count; i++) {
        bits[i >> 3] |= (byte) (numbers[i] << (i & 7));
      }
      return ByteBuffer.wrap(bits);
    }
    scratch.bytes.clear();
    scratch.bytes.writeLowBytes(numbers, 0, count, storage.width());
    return scratch.bytes.view();
  }

  @Override
  void clear() {
    // One huge list must not pin its array for good.
    numbers = numbers.length > PageBuffer.RETAINED_BYTES / Long.BYTES ? new long[0] : numbers;
    count = 0;
  }
}
