package io.lakeferry.common.parquet;

import java.util.Arrays;

/**
 * A dictionary numbers the distinct values of a column chunk, and keeps them as its dictionary page
 * does.
 */
final class ColumnDictionary {
  static final int FULL = -1;

  private static final long SPREAD = 0x9e3779b97f4a7c15L;

  /** Values that crowd one part of the table are better off without a dictionary. */
  private static final int MAX_PROBES = 256;

  /** What Parquet's own writer allows a dictionary. */
  private static final int MAX_BYTES = 1 << 20;

  private static final int BORROWED_AT_ONCE = 32 << 10;

  private final PageCompressor compressor;
  private final PageBuffer entries = new PageBuffer();

  /** An open-addressed table of ids, each plus one so that zero is a free slot. */
  private int[] slots = new int[16];

  /** By id: a number itself, or the hash of bytes above where their entry starts. */
  private long[] keys = new long[slots.length / 2];

  private int limitBytes;
  private int size;
  private boolean holdsBytes;

  ColumnDictionary(PageCompressor compressor) {
    this.compressor = compressor;
    this.limitBytes = compressor.pageBytes() / 2;
  }

  /** The id of a number of so many bytes, or {@link #FULL}. */
  int idOf(long number, int width) {
    int slot = home(number);
    for (int tries = 0; tries < MAX_PROBES; tries++, slot = next(slot)) {
      int id = slots[slot] - 1;
      if (id < 0) {
        entries.writeLowBytes(number, width);
        return add(slot, number);
      }
      if (keys[id] == number) {
        return id;
      }
    }
    return FULL;
  }

  /** The id of the plain value, a length and its bytes, that lies between two positions. */
  int idOf(PageBuffer page, int from, int to) {
    int hash = hash(page, from, to);
    int slot = home(hash);
    for (int tries = 0; tries < MAX_PROBES; tries++, slot = next(slot)) {
      int id = slots[slot] - 1;
      if (id < 0) {
        holdsBytes = true;
        long key = (long) hash << Integer.SIZE | entries.size();
        entries.write(page.array(), from, to - from);
        return add(slot, key);
      }
      int start = (int) keys[id];
      if (keys[id] >> Integer.SIZE == hash && hasAt(start, page, from, to - from)) {
        return id;
      }
    }
    return FULL;
  }

  /** Short values are the usual ones, and take a fraction of the time without the call. */
  private boolean hasAt(int start, PageBuffer page, int from, int length) {
    if (entries.intAt(start) != page.intAt(from)) {
      return false;
    }
    if (length > Integer.BYTES + Long.BYTES + Integer.BYTES) {
      return Arrays.equals(
          entries.array(), start, start + length, page.array(), from, from + length);
    }
    int tail = length - Integer.BYTES;
    return entries.intAt(start + tail) == page.intAt(from + tail)
        && (length <= Long.BYTES
            || entries.longAt(start + Math.min(Integer.BYTES, length - Long.BYTES))
                == page.longAt(from + Math.min(Integer.BYTES, length - Long.BYTES)));
  }

  private static int hash(PageBuffer page, int from, int to) {
    long hash = 0;
    int at = from;
    for (; at + Long.BYTES <= to; at += Long.BYTES) {
      hash = Long.rotateLeft((hash ^ page.longAt(at)) * SPREAD, 29);
    }
    // A value starts with its length, so four bytes are always there.
    long tail =
        to - from >= Long.BYTES ? page.longAt(to - Long.BYTES) : page.intAt(to - Integer.BYTES);
    return (int) (((hash ^ tail) * SPREAD) >>> Integer.SIZE);
  }

  private int add(int slot, long key) {
    if (entries.size() > limitBytes && !borrowRoom()) {
      return FULL;
    }
    keys[size] = key;
    slots[slot] = ++size;
    if (size == keys.length) {
      grow();
    }
    return size - 1;
  }

  /** Only text gains enough from a larger dictionary: an id is a small part of its value. */
  private boolean borrowRoom() {
    while (holdsBytes
        && entries.size() > limitBytes
        && limitBytes < MAX_BYTES
        && compressor.tryToLend(BORROWED_AT_ONCE)) {
      limitBytes += BORROWED_AT_ONCE;
    }
    return entries.size() <= limitBytes;
  }

  private void grow() {
    keys = Arrays.copyOf(keys, 2 * keys.length);
    slots = new int[2 * keys.length];
    for (int id = 0; id < size; id++) {
      int slot = home(holdsBytes ? keys[id] >> Integer.SIZE : keys[id]);
      while (slots[slot] != 0) {
        slot = next(slot);
      }
      slots[slot] = id + 1;
    }
  }

  private int home(long key) {
    return (int)
        (((key ^ key >>> Integer.SIZE) * SPREAD) >>> Long.numberOfLeadingZeros(slots.length - 1L));
  }

  private int next(int slot) {
    return (slot + 1) & (slots.length - 1);
  }

  int size() {
    return size;
  }

  PageBuffer entries() {
    return entries;
  }
}
