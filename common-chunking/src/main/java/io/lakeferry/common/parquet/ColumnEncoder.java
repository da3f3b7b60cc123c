package io.lakeferry.common.parquet;

import io.lakeferry.common.batch.CellRefusals;
import io.lakeferry.common.batch.ColumnVector;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;

/**
 * A column encoder moves vectors into one column's Parquet pages, and refuses values that the
 * column cannot hold.
 */
public final class ColumnEncoder {
  private final CellRefusals refusals;
  private final ColumnStorage storage;
  private final ColumnPages pages;
  private final boolean optional;
  private final LakeType valueType;
  private final BigInteger decimalLimit;
  private final byte[] fixed;

  /** The table's name is for errors. */
  public ColumnEncoder(
      String table, Column column, ColumnStorage storage, PageCompressor compressor) {
    this.refusals = new CellRefusals(table, column);
    this.storage = storage;
    this.optional = column.optional();
    this.valueType = storage.repeated() ? column.type().elementType() : column.type();
    this.pages = new ColumnPages(storage, valueType, compressor);
    this.decimalLimit = BigInteger.TEN.pow(valueType.precision());
    this.fixed = new byte[storage.holdsNumbers() ? 0 : storage.width()];
  }

  public ColumnStorage storage() {
    return storage;
  }

  public void writeNulls(long rows) {
    if (rows > 0 && !optional) {
      throw refusals.required();
    }
    pages.writeNullRows(rows);
  }

  /** Writes rows that all have this text, to a required column. */
  public void writeCopies(byte[] text, int rows) {
    pages.writeCopies(text, rows);
  }

  /** Writes the first rows of a vector of the column's type. */
  public void write(ColumnVector vector, int rows) {
    check(vector, rows);
    writeChecked(vector, rows);
  }

  /** Throws a {@link io.lakeferry.common.TableException} unless the column can hold these rows. */
  void check(ColumnVector vector, int rows) {
    ColumnVector values = storage.repeated() ? vector.elements() : vector;
    if (vector.hasUnchanged() || values.hasUnchanged()) {
      throw refusals.unchanged();
    }
    if (!optional && vector.countValues(0, rows) < rows) {
      throw refusals.required();
    }
    checkRange(values);
  }

  void writeChecked(ColumnVector vector, int rows) {
    if (storage.repeated() || fixed.length > 0 || valueType.kind() == LakeType.Kind.FIELDS) {
      for (int row = 0; row < rows; row++) {
        writeRow(vector, row);
      }
    } else if (storage.holdsNumbers()) {
      pages.writeNumberRows(vector, rows);
    } else {
      pages.writeByteRows(vector, rows);
    }
  }

  private void writeRow(ColumnVector vector, int row) {
    if (!vector.hasValue(row)) {
      pages.writeNullRows(1);
      return;
    }
    pages.startRow();
    if (storage.repeated()) {
      writeList(vector.elements(), vector.start(row), vector.end(row));
    } else {
      writeValue(vector, row);
    }
  }

  private void writeList(ColumnVector elements, int from, int to) {
    if (from == to) {
      pages.repeat(true);
      pages.writeNull(storage.presentLevel() - 2);
    }
    for (int i = from; i < to; i++) {
      pages.repeat(i == from);
      if (elements.hasValue(i)) {
        writeValue(elements, i);
      } else {
        pages.writeNull(storage.presentLevel() - 1);
      }
    }
  }

  private void writeValue(ColumnVector values, int index) {
    if (fixed.length > 0) {
      writeFixed(values, index);
    } else if (storage.holdsNumbers()) {
      // A document's fields have columns of their own, so its column says only that it is there.
      pages.writeNumber(values.holdsNumbers() ? values.getLong(index) : 1);
    } else {
      pages.writeBytes(values.bytes(), values.start(index), values.length(index));
    }
  }

  private void writeFixed(ColumnVector decimals, int index) {
    if (decimals.holdsNumbers()) {
      long rest = decimals.getLong(index);
      for (int at = fixed.length - 1; at >= 0; at--, rest >>= Byte.SIZE) {
        fixed[at] = (byte) rest;
      }
    } else {
      int padding = fixed.length - decimals.length(index);
      Arrays.fill(fixed, 0, padding, (byte) (decimals.bytes()[decimals.start(index)] >> 7));
      System.arraycopy(
          decimals.bytes(), decimals.start(index), fixed, padding, decimals.length(index));
    }
    pages.writeBytes(fixed, 0, fixed.length);
  }

  int largestPageBytes() {
    return pages.largestPageBytes();
  }

  /** Returns the pages since the last call, which make the column's chunk of a row group. */
  public List<ParquetPage> endChunk() {
    return pages.endChunk();
  }

  private void checkRange(ColumnVector values) {
    switch (valueType.kind()) {
      case INT, DATE -> {
        if (!isWithin(values, Integer.MIN_VALUE, Integer.MAX_VALUE)) {
          throw refusals.tooManyBits();
        }
      }
      case TIME -> {
        if (!isWithin(values, 0, CellRefusals.MICROS_PER_DAY - 1)) {
          throw refusals.outsideTheDay();
        }
      }
      case DECIMAL -> {
        long max = decimalLimit.longValue() - 1;
        if (values.holdsNumbers()
            ? valueType.precision() <= LakeType.LONG_DIGITS && !isWithin(values, -max, max)
            : !fitsFixed(values)) {
          throw refusals.tooManyDigits();
        }
      }
      case BOOLEAN -> {
        if (!isWithin(values, 0, 1)) {
          throw refusals.otherType();
        }
      }
      default -> {}
    }
  }

  /** The width is the least that holds the precision, so anything shorter fits. */
  private boolean fitsFixed(ColumnVector decimals) {
    for (int i = 0; i < decimals.size(); i++) {
      int length = decimals.length(i);
      if (length > fixed.length
          || (length == fixed.length
              && length > 0
              && new BigInteger(decimals.bytes(), decimals.start(i), length)
                      .abs()
                      .compareTo(decimalLimit)
                  >= 0)) {
        return false;
      }
    }
    return true;
  }

  /** Both bounds are inclusive. The slot of a NULL is zero, which every type holds. */
  private static boolean isWithin(ColumnVector values, long lowest, long highest) {
    // A number outside makes a difference negative. Unlike a minimum, the compiler vectorizes this.
    long signs = 0;
    long[] numbers = values.numbers();
    for (int i = 0, size = values.size(); i < size; i++) {
      signs |= (numbers[i] - lowest) | (highest - numbers[i]);
    }
    return signs >= 0;
  }
}
