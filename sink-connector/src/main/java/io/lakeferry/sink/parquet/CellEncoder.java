package io.lakeferry.sink.parquet;

import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.Unchanged;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.MalformedDataException;
import io.lakeferry.common.strip.ColumnBlock;
import io.lakeferry.common.strip.Strip;
import io.lakeferry.sink.lake.CellRefusals;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Moves one column's cells into its pages, and refuses those that the column cannot hold. */
final class CellEncoder {
  private static final int MOST_INT_DIGITS = 9;
  private static final int MAX_DIRECT_CHARS = 1 << 20;

  private final CellRefusals refusals;
  private final Column column;
  private final ColumnPages pages;
  private final boolean list;
  private final boolean optional;
  private final LakeType valueType;
  private final LakeType.Kind kind;
  private final BigInteger decimalLimit;
  private final long largestSmallDecimal;
  private final byte[] fixed;

  CellEncoder(String table, Column column, ColumnPages pages) {
    this.refusals = new CellRefusals(table, column);
    this.column = column;
    this.pages = pages;
    this.list = column.type().kind() == LakeType.Kind.LIST;
    this.optional = column.optional();
    this.valueType = list ? column.type().elementType() : column.type();
    this.kind = valueType.kind();
    this.decimalLimit = BigInteger.TEN.pow(valueType.precision());
    this.largestSmallDecimal =
        valueType.precision() <= LakeType.LONG_DIGITS
            ? decimalLimit.longValue() - 1
            : Long.MAX_VALUE;
    this.fixed = new byte[pages.type().getTypeLength()];
  }

  void write(CellReader in) throws IOException {
    writeCell(in.readPresent(), in);
  }

  private void writeCell(boolean present, CellReader in) throws IOException {
    pages.startRow();
    if (!present) {
      writeNull();
    } else if (list) {
      writeList(in);
    } else {
      writeValue(in);
    }
  }

  void write(Strip strip) throws IOException {
    if (strip.values() instanceof Strip.Numbers numbers) {
      writeNumbers(strip.marks(), numbers.numbers());
    } else if (strip.values() instanceof Strip.Encoded encoded) {
      writeEncoded(strip.marks(), encoded.reader());
    } else {
      throw refusals.otherType();
    }
  }

  private void writeNumbers(byte[] marks, long[] numbers) throws IOException {
    checkRange(numbers);
    int next = 0;
    for (int row = 0; row < marks.length; row++) {
      int first = row;
      while (row < marks.length && marks[row] != 0) {
        row++;
      }
      writeRun(numbers, next, next + row - first);
      next += row - first;
      writeNulls(row < marks.length ? 1 : 0);
    }
  }

  private void checkRange(long[] numbers) {
    long least = Long.MAX_VALUE;
    long most = Long.MIN_VALUE;
    for (long number : numbers) {
      least = Math.min(least, number);
      most = Math.max(most, number);
    }
    if (numbers.length > 0) {
      checked(least);
      checked(most);
    }
  }

  private void writeRun(long[] numbers, int from, int to) throws IOException {
    if (fixed.length == 0) {
      pages.writeNumbers(numbers, from, to);
      return;
    }
    for (int i = from; i < to; i++) {
      long rest = numbers[i];
      for (int at = fixed.length - 1; at >= 0; at--, rest >>= Byte.SIZE) {
        fixed[at] = (byte) rest;
      }
      pages.startRow();
      pages.writeFixed(fixed);
    }
  }

  private void writeEncoded(byte[] marks, CellReader in) throws IOException {
    for (byte mark : marks) {
      writeCell(mark != 0, in);
    }
    ColumnBlock.checkEnd(in);
  }

  void write(@Nullable Object cell, CellWriter scratch) throws IOException {
    // Binary can be huge, so it skips the copy in the scratch buffer. Huge text is encoded there.
    if (!list
        && kind == LakeType.Kind.STRING
        && cell instanceof String text
        && text.length() < MAX_DIRECT_CHARS) {
      writeBytes(text.getBytes(StandardCharsets.UTF_8));
    } else if (!list && kind == LakeType.Kind.BINARY && cell instanceof byte[] bytes) {
      writeBytes(bytes);
    } else if (cell == Unchanged.VALUE) {
      throw refusals.unchanged();
    } else {
      try {
        scratch.writeCell(column.type(), cell);
      } catch (ClassCastException | ArithmeticException e) {
        throw refusals.otherType();
      }
      write(new CellReader(scratch.buffer(), 0, scratch.size()));
      scratch.clear();
    }
  }

  void writeNulls(long rows) throws IOException {
    for (long row = 0; row < rows; row++) {
      pages.startRow();
      writeNull();
    }
  }

  private void writeBytes(byte[] bytes) throws IOException {
    pages.startRow();
    pages.writeBytes(bytes, 0, bytes.length);
  }

  private void writeNull() {
    if (!optional) {
      throw refusals.required();
    }
    if (list) {
      pages.repeat(true);
    }
    pages.writeNull(0);
  }

  private void writeList(CellReader in) throws IOException {
    int size = in.readLength();
    if (size == 0) {
      pages.repeat(true);
      pages.writeNull(pages.presentLevel() - 2);
    }
    for (int i = 0; i < size; i++) {
      pages.repeat(i == 0);
      if (in.readPresent()) {
        writeValue(in);
      } else {
        pages.writeNull(pages.presentLevel() - 1);
      }
    }
    in.endList(size);
  }

  private void writeValue(CellReader in) throws IOException {
    switch (kind) {
      case BOOLEAN -> pages.writeBoolean(in.readBoolean());
      case INT, DATE -> pages.writeInt((int) checked(in.readLong()));
      case LONG, TIMESTAMP, TIMESTAMPTZ -> pages.writeLong(in.readLong());
      case TIME -> pages.writeLong(checked(in.readLong()));
      case FLOAT -> pages.writeFloat(in.readFloat());
      case DOUBLE -> pages.writeDouble(in.readDouble());
      case DECIMAL -> writeDecimal(in);
      case STRING, BINARY -> {
        int length = in.readLength();
        pages.writeBytes(in.buffer(), in.skip(length), length);
      }
      case LIST, FIELDS -> throw new IllegalStateException("No Parquet value is of kind " + kind);
    }
  }

  private long checked(long value) {
    switch (kind) {
      case INT, DATE -> {
        if (value != (int) value) {
          throw refusals.tooManyBits();
        }
      }
      case TIME -> {
        if (value < 0 || value >= CellRefusals.MICROS_PER_DAY) {
          throw refusals.outsideTheDay();
        }
      }
      case DECIMAL -> {
        if (value > largestSmallDecimal || value < -largestSmallDecimal) {
          throw refusals.tooManyDigits();
        }
      }
      case BOOLEAN -> {
        if (value != 0 && value != 1) {
          throw refusals.otherType();
        }
      }
      case LONG, TIMESTAMP, TIMESTAMPTZ -> {}
      case FLOAT, DOUBLE, STRING, BINARY, LIST, FIELDS -> throw refusals.otherType();
    }
    return value;
  }

  private void writeDecimal(CellReader in) {
    int length = in.readLength();
    if (length == 0) {
      throw new MalformedDataException("a decimal has no bytes");
    }
    if (fixed.length > 0) {
      writeWideDecimal(in.buffer(), in.skip(length), length);
      return;
    }
    if (length > Long.BYTES) {
      throw refusals.tooManyDigits();
    }
    long unscaled = checked(in.readSigned(length));
    if (valueType.precision() > MOST_INT_DIGITS) {
      pages.writeLong(unscaled);
    } else {
      pages.writeInt((int) unscaled);
    }
  }

  private void writeWideDecimal(byte[] bytes, int start, int length) {
    // The width is the least that holds the precision, so anything shorter fits.
    int padding = fixed.length - length;
    if (padding < 0
        || (padding == 0
            && new BigInteger(bytes, start, length).abs().compareTo(decimalLimit) >= 0)) {
      throw refusals.tooManyDigits();
    }
    Arrays.fill(fixed, 0, padding, (byte) (bytes[start] >> 7));
    System.arraycopy(bytes, start, fixed, padding, length);
    pages.writeFixed(fixed);
  }
}
