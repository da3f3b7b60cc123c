package io.lakeferry.common.parquet;

import java.util.Arrays;

/**
 * The hybrid encoder writes Parquet's mix of repeated and bit-packed runs, for levels and
 * dictionary ids. It decides for eight numbers at a time, which spares the processor a guess at
 * each.
 */
final class HybridEncoder {
  private static final int GROUP = 8;

  /** As many as a header of one byte can count. */
  private static final int MAX_PACKED_GROUPS = 63;

  private final PageBuffer out;
  private final int width;
  private final int[] open = new int[GROUP];
  private int openCount;
  private int repeated;
  private int repeats;
  private int packedHeaderAt;
  private int packedGroups;

  /** Each number takes {@code width} bits, from 1 to 32. */
  HybridEncoder(PageBuffer out, int width) {
    this.out = out;
    this.width = width;
  }

  static int widthOf(int greatest) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(greatest | 1);
  }

  void add(int value) {
    open[openCount++] = value;
    if (openCount == GROUP) {
      addGroup(open, 0);
      openCount = 0;
    }
  }

  void addRun(int value, int count) {
    int left = count;
    for (; left > 0 && openCount > 0; left--) {
      add(value);
    }
    if (left >= GROUP) {
      repeat(value, left - left % GROUP);
    }
    for (left %= GROUP; left > 0; left--) {
      add(value);
    }
  }

  void addAll(int[] values, int count) {
    int next = 0;
    for (; openCount == 0 && next + GROUP <= count; next += GROUP) {
      addGroup(values, next);
    }
    for (; next < count; next++) {
      add(values[next]);
    }
  }

  /** Writes what is pending. The encoder then starts anew. */
  void finish() {
    if (openCount > 0) {
      // Readers know the count, so the padding may be anything in a packed run but not in a repeat.
      Arrays.fill(open, openCount, GROUP, open[0]);
      if (isUniform(open, 0)) {
        repeat(open[0], openCount);
      } else {
        pack(open, 0);
      }
      openCount = 0;
    }
    endRepeat();
    packedGroups = 0;
  }

  private void addGroup(int[] values, int from) {
    if (isUniform(values, from)) {
      repeat(values[from], GROUP);
    } else {
      pack(values, from);
    }
  }

  private static boolean isUniform(int[] values, int from) {
    int differences = 0;
    for (int i = 1; i < GROUP; i++) {
      differences |= values[from] ^ values[from + i];
    }
    return differences == 0;
  }

  private void repeat(int value, int count) {
    if (value != repeated) {
      endRepeat();
    }
    repeated = value;
    repeats += count;
    packedGroups = 0;
  }

  private void endRepeat() {
    if (repeats > 0) {
      out.writeVarInt(repeats << 1);
      out.writeLowBytes(repeated, (width + 7) / 8);
      repeats = 0;
    }
  }

  private void pack(int[] values, int from) {
    endRepeat();
    if (packedGroups == 0 || packedGroups == MAX_PACKED_GROUPS) {
      packedHeaderAt = out.size();
      packedGroups = 0;
      out.writeByte(0);
    }
    packedGroups++;
    out.array()[packedHeaderAt] = (byte) (packedGroups << 1 | 1);
    long bits = 0;
    int held = 0;
    for (int i = 0; i < GROUP; i++) {
      bits |= Integer.toUnsignedLong(values[from + i]) << held;
      held += width;
      if (held >= Integer.SIZE) {
        out.writeInt((int) bits);
        bits >>>= Integer.SIZE;
        held -= Integer.SIZE;
      }
    }
    out.writeLowBytes(bits, held / Byte.SIZE);
  }
}
