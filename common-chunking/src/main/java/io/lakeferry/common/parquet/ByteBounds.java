package io.lakeferry.common.parquet;

import io.lakeferry.common.model.LakeType;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The bounds keep the least and the greatest of one page's text, binary or fixed-width values. */
final class ByteBounds {
  private static final int MAX_BOUND_BYTES = 256;
  private static final byte[] LAST_CHARACTER =
      Character.toString(Character.MAX_CODE_POINT).getBytes(StandardCharsets.UTF_8);
  private static final byte[] LAST_BYTE = {(byte) 0xff};

  private final boolean text;
  private final boolean signed;
  private byte @Nullable [] min;
  private byte @Nullable [] max;

  ByteBounds(LakeType type) {
    this.text = type.kind() == LakeType.Kind.STRING;
    this.signed = type.kind() == LakeType.Kind.DECIMAL;
  }

  void add(byte[] bytes, int from, int to) {
    if (min == null || compare(bytes, from, to, min) < 0) {
      min = Arrays.copyOfRange(bytes, from, cut(bytes, from, to));
    }
    if (max == null || compare(bytes, from, to, max) > 0) {
      max = upperBound(bytes, from, to);
    }
  }

  /** The first byte mostly decides, which spares the call. It also has a decimal's sign. */
  private int compare(byte[] bytes, int from, int to, byte[] bound) {
    if (from < to && bound.length > 0 && bytes[from] != bound[0]) {
      return signed ? bytes[from] - bound[0] : Byte.compareUnsigned(bytes[from], bound[0]);
    }
    return Arrays.compareUnsigned(bytes, from, to, bound, 0, bound.length);
  }

  /** Where a long value's bound ends: bounds stay in memory until the file is finished. */
  private int cut(byte[] bytes, int from, int to) {
    int end = to - from > MAX_BOUND_BYTES ? from + MAX_BOUND_BYTES : to;
    while (text && end < to && (bytes[end] & 0xc0) == 0x80) {
      end++;
    }
    return end;
  }

  /** The value's start, followed by something greater than what follows it in the value. */
  private byte[] upperBound(byte[] bytes, int from, int to) {
    byte[] greatest = text ? LAST_CHARACTER : LAST_BYTE;
    int end = cut(bytes, from, to);
    while (end < to && bytes[end] == greatest[0]) {
      end += greatest.length;
    }
    if (end >= to) {
      return Arrays.copyOfRange(bytes, from, to);
    }
    return ByteBuffer.allocate(end - from + greatest.length)
        .put(bytes, from, end - from)
        .put(greatest)
        .array();
  }

  /** Returns the page's statistics, and starts on the next page. */
  PageStatistics take(int nulls) {
    PageStatistics statistics = new PageStatistics(nulls, 0, min, max);
    min = null;
    max = null;
    return statistics;
  }
}
