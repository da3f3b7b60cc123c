package io.lakeferry.common.parquet;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * A page buffer is a growing array of bytes that takes numbers in Parquet's little-endian order.
 */
final class PageBuffer {
  static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final int INITIAL_BYTES = 64;
  static final int RETAINED_BYTES = 4 << 20;

  private byte[] bytes = new byte[INITIAL_BYTES];
  private int size;

  void writeByte(int value) {
    reserve(1);
    bytes[size++] = (byte) value;
  }

  void writeInt(int value) {
    writeLowBytes(value, Integer.BYTES);
  }

  /** The lowest bytes of a number, up to all eight. */
  void writeLowBytes(long value, int count) {
    reserve(Long.BYTES);
    LONG.set(bytes, size, value);
    size += count;
  }

  void writeLowBytes(long[] values, int from, int to, int count) {
    reserve((to - from) * count + Long.BYTES);
    int at = size;
    for (int i = from; i < to; i++, at += count) {
      LONG.set(bytes, at, values[i]);
    }
    size = at;
  }

  void writeVarInt(int value) {
    int rest = value;
    for (; rest >= 0x80; rest >>>= 7) {
      writeByte(rest | 0x80);
    }
    writeByte(rest);
  }

  void write(byte[] source, int offset, int length) {
    reserve(length);
    System.arraycopy(source, offset, bytes, size, length);
    size += length;
  }

  /** Writes the length of a text or binary value, and then its bytes. */
  void writeWithLength(byte[] source, int offset, int length) {
    reserve(Integer.BYTES + length);
    INT.set(bytes, size, length);
    System.arraycopy(source, offset, bytes, size + Integer.BYTES, length);
    size += Integer.BYTES + length;
  }

  int intAt(int position) {
    return (int) INT.get(bytes, position);
  }

  long longAt(int position) {
    return (long) LONG.get(bytes, position);
  }

  /** Valid up to {@link #size}, and until the next write. */
  byte[] array() {
    return bytes;
  }

  int size() {
    return size;
  }

  /** A view, which the next write may change. */
  ByteBuffer view() {
    return ByteBuffer.wrap(bytes, 0, size);
  }

  void truncate(int length) {
    size = length;
  }

  void clear() {
    size = 0;
    // One huge list must not pin its buffer for good.
    if (bytes.length > RETAINED_BYTES) {
      bytes = new byte[INITIAL_BYTES];
    }
  }

  private void reserve(int more) {
    if (more > bytes.length - size) {
      bytes = Arrays.copyOf(bytes, Math.addExact(size, more) + size / 2);
    }
  }
}
