package io.lakeferry.common.row;

import io.lakeferry.common.batch.ColumnVector;
import io.lakeferry.common.batch.Utf8Text;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.FieldKind;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.model.Unchanged;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigDecimal;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.apache.avro.io.BinaryData;
import org.jspecify.annotations.Nullable;

/**
 * The cell writer encodes rows and Avro's primitives into a growing buffer. A cell is {@link
 * #writeNull}, or {@link #writePresent} followed by the value. A list is its size, its elements as
 * cells and, unless it is empty, a zero. A decimal is its unscaled value as minimal big-endian
 * two's complement bytes.
 */
public final class CellWriter {

  private static final int INITIAL_BYTES = 256;
  private static final int RETAINED_BYTES = 2 << 20;
  private static final int MAX_NUMBER_BYTES = 10;

  private static final VarHandle BIG_ENDIAN =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private byte[] buffer = new byte[INITIAL_BYTES];
  private int size;

  public void writeNull() {
    writeMark(CellReader.NULL);
  }

  public void writePresent() {
    writeMark(CellReader.PRESENT);
  }

  /** The same as {@link #writeInt}, for a number that takes one byte. */
  private void writeMark(int mark) {
    reserve(1);
    buffer[size++] = (byte) (mark << 1);
  }

  public void writeBoolean(boolean value) {
    reserve(1);
    size += BinaryData.encodeBoolean(value, buffer, size);
  }

  public void writeInt(int value) {
    reserve(MAX_NUMBER_BYTES);
    size += BinaryData.encodeInt(value, buffer, size);
  }

  public void writeLong(long value) {
    reserve(MAX_NUMBER_BYTES);
    size += BinaryData.encodeLong(value, buffer, size);
  }

  /** The number of bytes that {@link #writeLong} takes: one for each seven bits after zigzag. */
  static int longSize(long value) {
    return (Long.SIZE + 6 - Long.numberOfLeadingZeros(((value << 1) ^ (value >> 63)) | 1)) / 7;
  }

  /** Every NaN is written alike, so that equal rows have equal bytes. */
  public void writeFloat(float value) {
    reserve(Float.BYTES);
    size += BinaryData.encodeFloat(Float.isNaN(value) ? Float.NaN : value, buffer, size);
  }

  public void writeDouble(double value) {
    reserve(Double.BYTES);
    size += BinaryData.encodeDouble(Double.isNaN(value) ? Double.NaN : value, buffer, size);
  }

  /** Binary, or text that is already UTF-8. */
  public void writeBytes(byte[] bytes, int offset, int length) {
    writeInt(length);
    writeRaw(bytes, offset, length);
  }

  public void writeBytes(byte[] bytes) {
    writeBytes(bytes, 0, bytes.length);
  }

  public void writeString(String value) {
    byte[][] slices = Utf8Text.encode(value);
    int length = Utf8Text.length(slices);
    writeInt(length);
    reserve(length);
    for (byte[] slice : slices) {
      writeRaw(slice, 0, slice.length);
    }
  }

  @SuppressWarnings("EnumOrdinal") // The page fixture pins the order.
  public void writeFieldKind(FieldKind kind) {
    writeInt(kind.ordinal());
  }

  /** A decimal whose unscaled value fits a long, without allocating. */
  public void writeUnscaled(long unscaled) {
    int length = ColumnVector.unscaledLength(unscaled);
    writeMark(length);
    reserve(Long.BYTES);
    BIG_ENDIAN.set(buffer, size, unscaled << (Long.SIZE - length * Byte.SIZE));
    size += length;
  }

  /** Bytes that are already encoded. */
  public void writeRaw(byte[] bytes, int offset, int length) {
    reserve(length);
    System.arraycopy(bytes, offset, buffer, size, length);
    size += length;
  }

  public void writeRow(TableSchema schema, @Nullable Object[] row) {
    List<Column> columns = schema.columns();
    for (int i = 0; i < columns.size(); i++) {
      writeCell(columns.get(i).type(), row[i]);
    }
  }

  /** A whole cell: null, {@link Unchanged} or a value of the class that the type's kind names. */
  public void writeCell(LakeType type, @Nullable Object value) {
    if (value == null) {
      writeNull();
    } else if (value == Unchanged.VALUE) {
      writeInt(CellReader.UNCHANGED);
    } else {
      writePresent();
      writeValue(type, value);
    }
  }

  /** A cell that lies between two positions. It is decoded only if its type has to be widened. */
  public void copyCell(byte[] source, int from, int to, LakeType stored, LakeType wanted) {
    if (stored.equals(wanted)) {
      writeRaw(source, from, to - from);
    } else {
      writeCell(wanted, new CellReader(source, from, to).readCell(stored));
    }
  }

  /** A value alone, without the mark that it is present. */
  public void writeValue(LakeType type, Object value) {
    switch (type.kind()) {
      case BOOLEAN -> writeBoolean((Boolean) value);
      case INT, DATE -> writeInt((Integer) value);
      case LONG, TIME, TIMESTAMP, TIMESTAMPTZ -> writeLong(((Number) value).longValue());
      case FLOAT -> writeFloat((Float) value);
      case DOUBLE -> writeDouble(((Number) value).doubleValue());
      case DECIMAL -> writeDecimal(((BigDecimal) value).setScale(type.scale()));
      case STRING -> writeString((String) value);
      case BINARY, FIELDS -> writeBytes((byte[]) value);
      case LIST -> writeList(type.elementType(), (List<?>) value);
    }
  }

  private void writeDecimal(BigDecimal value) {
    if (value.precision() <= LakeType.LONG_DIGITS) {
      // Unlike unscaledValue, this makes no BigInteger.
      writeUnscaled(value.scaleByPowerOfTen(value.scale()).longValue());
    } else {
      writeBytes(value.unscaledValue().toByteArray());
    }
  }

  private void writeList(LakeType elementType, List<?> elements) {
    writeInt(elements.size());
    for (Object element : elements) {
      writeCell(elementType, element);
    }
    if (!elements.isEmpty()) {
      writeInt(0);
    }
  }

  public int size() {
    return size;
  }

  /** The buffer itself, valid up to {@link #size} and until the next write. */
  public byte[] buffer() {
    return buffer;
  }

  /** A reader of the bytes so far, which is valid until the next write. */
  public CellReader reader() {
    return new CellReader(buffer, 0, size);
  }

  public byte[] toByteArray() {
    return Arrays.copyOf(buffer, size);
  }

  /** Drops the first bytes and keeps the rest. */
  public void discard(int count) {
    size -= count;
    System.arraycopy(buffer, count, buffer, 0, size);
  }

  public void clear() {
    size = 0;
    // One huge row must not pin its buffer for good.
    if (buffer.length > RETAINED_BYTES) {
      buffer = new byte[INITIAL_BYTES];
    }
  }

  private void reserve(int more) {
    if (more > buffer.length - size) {
      // The slack keeps the cells after a huge one from copying it again.
      int slack = Math.min(buffer.length, RETAINED_BYTES / 2);
      buffer = Arrays.copyOf(buffer, Math.addExact(size, more) + Math.max(slack, size / 4));
    }
  }
}
