package io.lakeferry.common.parquet;

import io.lakeferry.common.row.MalformedDataException;
import java.util.Arrays;

/** The hybrid decoder reads what a {@link HybridEncoder} wrote. */
final class HybridDecoder {
  private final byte[] bytes;
  private final int end;
  private final int width;

  /** Where the next run begins. */
  private long position;

  /** What is left of the current run, which is bit-packed unless it has a repeated value. */
  private int left;

  private int repeated;
  private boolean packed;
  private long nextBit;

  HybridDecoder(byte[] bytes, int start, int end, int width) {
    if (width < 0 || width > Integer.SIZE) {
      throw new MalformedDataException("its numbers claim to have " + width + " bits");
    }
    this.bytes = bytes;
    this.position = start;
    this.end = end;
    this.width = width;
  }

  /** Reads so many numbers into the front of an array. */
  void read(int[] target, int count) {
    for (int done = 0; done < count; ) {
      while (left == 0) {
        beginRun();
      }
      int until = done + Math.min(left, count - done);
      if (packed) {
        unpack(target, done, until);
      } else {
        Arrays.fill(target, done, until, repeated);
      }
      left -= until - done;
      done = until;
    }
  }

  private void unpack(int[] target, int from, int to) {
    long bit = nextBit;
    nextBit += (long) (to - from) * width;
    if (nextBit > (long) end * Byte.SIZE) {
      throw endsTooEarly();
    }
    long mask = (1L << width) - 1;
    for (int i = from; i < to; i++, bit += width) {
      int at = (int) (bit >>> 3);
      long word =
          at <= bytes.length - Long.BYTES ? (long) PageBuffer.LONG.get(bytes, at) : lastWord(at);
      target[i] = (int) (word >>> (bit & 7) & mask);
    }
  }

  private long lastWord(int at) {
    long word = 0;
    for (int i = bytes.length - 1; i >= at; i--) {
      word = word << Byte.SIZE | (bytes[i] & 0xff);
    }
    return word;
  }

  private void beginRun() {
    long header = 0;
    int next = 0x80;
    for (int shift = 0; next >= 0x80 && shift < Integer.SIZE; shift += 7) {
      next = nextByte();
      header |= (long) (next & 0x7f) << shift;
    }
    packed = (header & 1) != 0;
    left = (int) Math.min(Integer.MAX_VALUE, (header >>> 1) * (packed ? Byte.SIZE : 1));
    repeated = 0;
    for (int shift = 0; !packed && shift < width; shift += Byte.SIZE) {
      repeated |= nextByte() << shift;
    }
    nextBit = position * Byte.SIZE;
    position += packed ? (header >>> 1) * width : 0;
  }

  private int nextByte() {
    if (position >= end) {
      throw endsTooEarly();
    }
    return bytes[(int) position++] & 0xff;
  }

  private static MalformedDataException endsTooEarly() {
    return new MalformedDataException("a page of a column ends too early");
  }
}
