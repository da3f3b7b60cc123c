package io.lakeferry.common.page;

import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.MalformedDataException;

/**
 * A strip stores its numbers as steps above the least of them, in planes: first the lowest byte of
 * each number, then the next. Bytes of equal weight resemble each other, and planes of zeros are
 * left out.
 */
final class NumberPlanes {

  private NumberPlanes() {}

  /** Reads so many numbers into the front of an array of zeros. */
  static void read(CellReader in, long[] numbers, int count) {
    long step = in.readLong();
    long least = in.readLong();
    int width = in.readInt();
    if (width < 0 || width > Long.BYTES) {
      throw new MalformedDataException("its numbers claim to have " + width + " bytes");
    }
    byte[] bytes = in.buffer();

    for (int shift = 0; shift < width * Byte.SIZE; shift += Byte.SIZE) {
      int start = in.skip(count);
      for (int i = 0; i < count; i++) {
        numbers[i] |= (bytes[start + i] & 0xffL) << shift;
      }
    }
    for (int i = 0; i < count; i++) {
      numbers[i] = (numbers[i] + least) * step;
    }
  }
}
