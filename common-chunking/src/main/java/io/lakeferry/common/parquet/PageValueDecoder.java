package io.lakeferry.common.parquet;

import io.lakeferry.common.batch.ColumnVector;
import io.lakeferry.common.row.MalformedDataException;
import org.jspecify.annotations.Nullable;

/**
 * This decoder reads the values of a column chunk's pages, which are plain or in its dictionary.
 */
final class PageValueDecoder {
  private final ColumnStorage storage;
  private byte[] dictionary = {};

  /** Where each entry of the dictionary begins. */
  private int[] entries = {};

  private byte[] page = {};
  private int position;

  /** How many of the booleans from the position on have been read. */
  private int booleans;

  private @Nullable HybridDecoder ids;
  private int[] places = {};

  PageValueDecoder(ColumnStorage storage) {
    this.storage = storage;
  }

  void setDictionary(byte[] plain, int count) {
    if (storage.primitive() == ColumnStorage.Primitive.BOOLEAN || count > plain.length) {
      throw new MalformedDataException("a dictionary does not suit its column");
    }
    beginPage(plain, 0, false);
    dictionary = plain;
    entries = new int[count];
    locatePlain(entries, count);
  }

  void beginPage(byte[] plain, int start, boolean hasIds) {
    page = plain;
    position = start;
    booleans = 0;
    ids =
        hasIds && start < plain.length
            ? new HybridDecoder(plain, start + 1, plain.length, plain[start])
            : null;
  }

  /** Moves past so many values, which {@link #append} then takes by their index among them. */
  void advance(int count) {
    if (places.length < count) {
      places = new int[count];
    }
    if (ids != null) {
      ids.read(places, count);
      for (int i = 0; i < count; i++) {
        if (places[i] < 0 || places[i] >= entries.length) {
          throw new MalformedDataException("a value is not in its dictionary");
        }
        places[i] = entries[places[i]];
      }
    } else if (storage.primitive() == ColumnStorage.Primitive.BOOLEAN) {
      require(position, (booleans + count + 7L) / Byte.SIZE);
      for (int i = 0; i < count; i++, booleans++) {
        places[i] = page[position + (booleans >> 3)] >> (booleans & 7) & 1;
      }
    } else {
      locatePlain(places, count);
    }
  }

  private void locatePlain(int[] starts, int count) {
    int width = storage.width();
    require(position, (long) width * count);
    for (int i = 0; i < count; i++) {
      starts[i] = position;
      position += width > 0 ? width : Integer.BYTES + lengthAt(position);
    }
  }

  private int lengthAt(int at) {
    require(at, Integer.BYTES);
    int length = (int) PageBuffer.INT.get(page, at);
    require(at + Integer.BYTES, length);
    return length;
  }

  private void require(int at, long length) {
    if (length < 0 || length > page.length - at) {
      throw new MalformedDataException("a page of a column ends too early");
    }
  }

  /** Appends the values from one index up to another. */
  void append(int from, int to, ColumnVector vector, ChunkDecoder.Budget budget) {
    byte[] bytes = ids == null ? page : dictionary;
    budget.spend((long) Long.BYTES * (to - from));
    switch (storage.primitive()) {
      case BOOLEAN -> {
        for (int i = from; i < to; i++) {
          if (vector.holdsNumbers()) {
            vector.appendLong(places[i]);
          } else {
            vector.endDocument();
          }
        }
      }
      case INT32, FLOAT -> {
        int shift = vector.appendSlots(to - from) - from;
        long[] numbers = vector.numbers();
        for (int i = from; i < to; i++) {
          numbers[shift + i] = (int) PageBuffer.INT.get(bytes, places[i]);
        }
      }
      case INT64, DOUBLE -> {
        int shift = vector.appendSlots(to - from) - from;
        long[] numbers = vector.numbers();
        for (int i = from; i < to; i++) {
          numbers[shift + i] = (long) PageBuffer.LONG.get(bytes, places[i]);
        }
      }
      case BINARY -> {
        for (int i = from; i < to; i++) {
          int length = (int) PageBuffer.INT.get(bytes, places[i]);
          budget.spend(length);
          vector.appendBytes(bytes, places[i] + Integer.BYTES, length);
        }
      }
      case FIXED_LEN_BYTE_ARRAY -> {
        for (int i = from; i < to; i++) {
          appendDecimal(bytes, places[i], vector);
        }
      }
    }
  }

  /** A vector has a decimal without the bytes that only repeat its sign. */
  private void appendDecimal(byte[] bytes, int at, ColumnVector vector) {
    int start = at;
    int end = at + storage.width();
    while (end - start > 1 && bytes[start] == bytes[start + 1] >> 7) {
      start++;
    }
    if (end - start > Long.BYTES) {
      vector.appendUnscaled(bytes, start, end - start);
      return;
    }
    long unscaled = bytes[start];
    for (int i = start + 1; i < end; i++) {
      unscaled = unscaled << Byte.SIZE | (bytes[i] & 0xff);
    }
    vector.appendUnscaled(unscaled);
  }
}
