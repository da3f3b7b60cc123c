package io.lakeferry.common.batch;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/**
 * These methods convert text to UTF-8 and back. They convert long text in slices, because in one
 * piece the JDK needs three to five times the text's size, and a value may have hundreds of
 * megabytes.
 */
public final class Utf8Text {
  private static final int SLICE = 1 << 17;

  private Utf8Text() {}

  /** Returns the bytes in one or more pieces. */
  public static byte[][] encode(String text) {
    if (text.length() <= SLICE) {
      return new byte[][] {text.getBytes(StandardCharsets.UTF_8)};
    }
    List<byte[]> slices = new ArrayList<>();
    for (int from = 0; from < text.length(); ) {
      int to = Math.min(text.length(), from + SLICE);
      if (to < text.length() && Character.isHighSurrogate(text.charAt(to - 1))) {
        to--;
      }
      slices.add(text.substring(from, to).getBytes(StandardCharsets.UTF_8));
      from = to;
    }
    return slices.toArray(byte[][]::new);
  }

  /** The total length of the pieces that {@link #encode} gave. */
  public static int length(byte[][] slices) {
    int length = 0;
    for (byte[] slice : slices) {
      length = Math.addExact(length, slice.length);
    }
    return length;
  }

  public static String decode(byte[] bytes, int start, int end) {
    if (end - start <= SLICE) {
      return new String(bytes, start, end - start, StandardCharsets.UTF_8);
    }
    List<String> slices = new ArrayList<>();
    for (int from = start; from < end; ) {
      int to = Math.min(end, from + SLICE);
      while (to < end && (bytes[to] & 0xc0) == 0x80) {
        to++;
      }
      slices.add(new String(bytes, from, to - from, StandardCharsets.UTF_8));
      from = to;
    }
    return String.join("", slices);
  }
}
