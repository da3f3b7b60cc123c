package io.lakeferry.common.parquet;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * These are the counts and bounds of one Parquet page. A bound of a numeric column is eight bytes:
 * a long, or the bits of a double. Both are null if the page has only NULL and NaN.
 */
@SuppressWarnings("ArrayRecordComponent") // Bounds are passed on, and never compared as records.
public record PageStatistics(int nulls, int nans, byte @Nullable [] min, byte @Nullable [] max) {
  static final PageStatistics NONE = new PageStatistics(0, 0, null, null);

  /** A value that begins with many of the greatest bytes has no short upper bound. */
  long boundBytes() {
    return min == null || max == null ? 0 : (long) min.length + max.length;
  }

  static byte[] bound(long bits) {
    return ByteBuffer.allocate(Long.BYTES).putLong(bits).array();
  }

  public static long bits(byte[] bound) {
    return ByteBuffer.wrap(bound).getLong();
  }
}
