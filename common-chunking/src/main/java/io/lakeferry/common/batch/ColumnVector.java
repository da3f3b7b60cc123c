package io.lakeferry.common.batch;

import static java.util.Objects.requireNonNull;

import io.lakeferry.common.model.FieldKind;
import io.lakeferry.common.model.LakeType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A vector holds one column's cells in arrays, with no object for a value. Each row has a byte that
 * says whether it is NULL, has a value or is unchanged. Rows past the vector's size count as NULL.
 *
 * <ul>
 *   <li>A number has a slot in an array of longs. A boolean is 0 or 1, a floating-point number is
 *       its bits, and a decimal is its unscaled value.
 *   <li>Text and binary values lie one after another in an array of bytes, and offsets say where
 *       each starts. Decimals move there, as big-endian two's complement, once one outgrows a long.
 *   <li>A list's offsets refer to a child vector of {@link #elements}.
 *   <li>A document's values are in its {@link #fields}.
 * </ul>
 *
 * <p>Callers use the methods that suit the vector's type, which it does not check.
 */
public final class ColumnVector {
  private static final byte NULL = 0;
  private static final byte VALUE = 1;
  private static final byte UNCHANGED = 2;

  private static final byte[] NO_BYTES = {};
  private static final long[] NO_NUMBERS = {};
  private static final int[] NO_OFFSETS = {0};
  private static final int MIN_GROWTH = 16;

  /** An array of up to this many entries is always kept for the next rows. */
  private static final int SMALL_ARRAY = 4096;

  private static final int MAX_RETAINED_BYTES = 2 << 20;

  private final LakeType type;
  private final @Nullable ColumnVector elements;
  private final @Nullable DocumentFields fields;
  private boolean holdsNumbers;
  private byte[] states = NO_BYTES;
  private long[] numbers = NO_NUMBERS;
  private int[] offsets = NO_OFFSETS;
  private byte[] bytes = NO_BYTES;
  private int size;
  private boolean hasUnchanged;

  /** Makes an empty vector. */
  public ColumnVector(LakeType type) {
    this(type, new FieldBudget(1, ColumnBatch.MAX_FIELDS));
  }

  ColumnVector(LakeType type, FieldBudget budget) {
    this.type = type;
    this.holdsNumbers = isNumeric(type);
    // Elements are not rows, so the budget cannot bound vectors for their fields.
    this.elements = type.element() == null ? null : forSingleRows(type.elementType());
    this.fields = type.kind() == LakeType.Kind.FIELDS ? new DocumentFields(budget) : null;
  }

  /** Makes an empty vector like those of {@link ColumnBatch#forSingleRows}. */
  public static ColumnVector forSingleRows(LakeType type) {
    return new ColumnVector(type, new FieldBudget(0, 0));
  }

  /**
   * Makes a vector of numbers out of two arrays with a slot for each row, which it keeps.
   *
   * @param present 1 for a value and 0 for a NULL
   */
  public static ColumnVector ofNumbers(LakeType type, byte[] present, long[] numbers) {
    ColumnVector vector = new ColumnVector(type);
    vector.states = present;
    vector.numbers = numbers;
    vector.size = present.length;
    return vector;
  }

  /** Makes a vector, only to be read, of one text or binary value that stays where it lies. */
  public static ColumnVector ofBytes(LakeType type, byte[] source, int offset, int length) {
    ColumnVector vector = new ColumnVector(type);
    vector.states = new byte[] {VALUE};
    vector.offsets = new int[] {offset, offset + length};
    vector.bytes = source;
    vector.size = 1;
    return vector;
  }

  private static boolean isNumeric(LakeType type) {
    return switch (type.kind()) {
      case BOOLEAN, INT, LONG, FLOAT, DOUBLE, DECIMAL, DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> true;
      case STRING, BINARY, LIST, FIELDS -> false;
    };
  }

  public LakeType type() {
    return type;
  }

  /** The number of rows that have been appended. */
  public int size() {
    return size;
  }

  /** Whether the values are in {@link #numbers}. Only a vector of decimals changes its answer. */
  public boolean holdsNumbers() {
    return holdsNumbers;
  }

  public boolean hasValue(int row) {
    return row < size && states[row] == VALUE;
  }

  /** How many of these rows have a value. */
  public int countValues(int from, int to) {
    int count = 0;
    for (int row = from, end = Math.min(to, size); row < end; row++) {
      count += states[row] & VALUE;
    }
    return count;
  }

  /**
   * Copies the numbers of those of these rows that have one, and returns where they end. The target
   * needs room for all the rows.
   */
  public int copyNumbers(int from, int to, long[] target, int at) {
    int next = at;
    for (int row = from, end = Math.min(to, size); row < end; row++) {
      // This has no branch, since NULLs follow no pattern that the processor could predict.
      target[next] = numbers[row];
      next += states[row] & VALUE;
    }
    return next;
  }

  /** About how many bytes its text, lists and documents take. A number counts for nothing. */
  public long variableBytes() {
    if (elements != null) {
      return (long) Long.BYTES * elements.size + elements.variableBytes();
    }
    if (fields != null) {
      return fields.variableBytes();
    }
    return holdsNumbers ? 0 : offsets[size];
  }

  /** Whether the log left the value out, because an update did not touch it. */
  public boolean isUnchanged(int row) {
    return hasUnchanged && row < size && states[row] == UNCHANGED;
  }

  /** Whether any row {@link #isUnchanged}. */
  public boolean hasUnchanged() {
    return hasUnchanged;
  }

  public long getLong(int row) {
    return numbers[row];
  }

  public float getFloat(int row) {
    return Float.intBitsToFloat((int) numbers[row]);
  }

  public double getDouble(int row) {
    return Double.longBitsToDouble(numbers[row]);
  }

  public BigDecimal getDecimal(int row) {
    return holdsNumbers
        ? BigDecimal.valueOf(numbers[row], type.scale())
        : new BigDecimal(new BigInteger(bytes, start(row), length(row)), type.scale());
  }

  public String getString(int row) {
    return Utf8Text.decode(bytes, start(row), end(row));
  }

  /** Returns a copy. */
  public byte[] getBytes(int row) {
    return Arrays.copyOfRange(bytes, start(row), end(row));
  }

  /** The array with a slot for each row. It is valid until the next append. */
  public long[] numbers() {
    return numbers;
  }

  /** The array with each row's bytes. It is valid until the next append. */
  public byte[] bytes() {
    return bytes;
  }

  /** Where a row starts in {@link #bytes}, in {@link #elements}, or in its fields' overflow. */
  public int start(int row) {
    return offsets[row];
  }

  public int end(int row) {
    return offsets[row + 1];
  }

  public int length(int row) {
    return offsets[row + 1] - offsets[row];
  }

  /** The elements of all the lists. To add a list, append to it and call {@link #endList}. */
  public ColumnVector elements() {
    return requireNonNull(elements, "only a list has elements");
  }

  public DocumentFields fields() {
    return requireNonNull(fields, "only a document has fields");
  }

  public void appendNull() {
    if (holdsNumbers) {
      appendNumber(NULL, 0);
    } else {
      appendOffset(NULL, offsets[size]);
    }
  }

  public void appendUnchanged() {
    appendNull();
    states[size - 1] = UNCHANGED;
    hasUnchanged = true;
  }

  /** Appends NULLs until the vector has this many rows. */
  public void padTo(int rows) {
    while (size < rows) {
      appendNull();
    }
  }

  public void appendBoolean(boolean value) {
    appendNumber(VALUE, value ? 1 : 0);
  }

  /** Appends an integer of either width, a date, a time or a timestamp. */
  public void appendLong(long value) {
    appendNumber(VALUE, value);
  }

  /**
   * Appends so many numbers, which the caller puts into {@link #numbers} from the returned row on.
   */
  public int appendSlots(int count) {
    reserve(count, 0);
    Arrays.fill(states, size, size + count, VALUE);
    size += count;
    return size - count;
  }

  /** Every NaN is stored alike, so that equal rows have equal bytes. */
  public void appendFloat(float value) {
    appendNumber(VALUE, Float.floatToIntBits(value));
  }

  public void appendDouble(double value) {
    appendNumber(VALUE, Double.doubleToLongBits(value));
  }

  /** Appends a decimal by its unscaled value. */
  public void appendUnscaled(long unscaled) {
    if (holdsNumbers) {
      appendNumber(VALUE, unscaled);
    } else {
      int length = unscaledLength(unscaled);
      int start = reserveBytes(length);
      for (int i = 0; i < length; i++) {
        bytes[start + i] = (byte) (unscaled >> ((length - 1 - i) * Byte.SIZE));
      }
      appendOffset(VALUE, start + length);
    }
  }

  /** The fewest bytes that hold this number in two's complement. */
  public static int unscaledLength(long unscaled) {
    return (Long.SIZE - Long.numberOfLeadingZeros(unscaled ^ (unscaled >> 63))) / Byte.SIZE + 1;
  }

  /** Appends a decimal by an unscaled value of more than eight bytes, in two's complement. */
  public void appendUnscaled(byte[] unscaled, int offset, int length) {
    if (holdsNumbers) {
      moveDecimalsToBytes();
    }
    appendBytes(unscaled, offset, length);
  }

  /**
   * Appends a decimal at the scale of the vector's type.
   *
   * @throws ArithmeticException if that would round it
   */
  public void appendDecimal(BigDecimal value) {
    BigDecimal scaled = value.setScale(type.scale());
    if (scaled.precision() <= LakeType.LONG_DIGITS) {
      // Unlike unscaledValue, this makes no BigInteger.
      appendUnscaled(scaled.scaleByPowerOfTen(type.scale()).longValue());
    } else if (scaled.unscaledValue().bitLength() < Long.SIZE) {
      appendUnscaled(scaled.unscaledValue().longValue());
    } else {
      byte[] unscaled = scaled.unscaledValue().toByteArray();
      appendUnscaled(unscaled, 0, unscaled.length);
    }
  }

  private void moveDecimalsToBytes() {
    int rows = size;
    holdsNumbers = false;
    offsets = new int[states.length + 1];
    size = 0;
    while (size < rows) {
      if (states[size] == VALUE) {
        appendUnscaled(numbers[size]);
      } else {
        appendOffset(states[size], offsets[size]);
      }
    }
    numbers = NO_NUMBERS;
  }

  /** Appends a binary value, or text that is already UTF-8. */
  public void appendBytes(byte[] source, int offset, int length) {
    int start = reserveBytes(length);
    System.arraycopy(source, offset, bytes, start, length);
    appendOffset(VALUE, start + length);
  }

  public void appendBytes(byte[] value) {
    appendBytes(value, 0, value.length);
  }

  public void appendString(String value) {
    byte[][] slices = Utf8Text.encode(value);
    int end = reserveBytes(Utf8Text.length(slices));
    for (byte[] slice : slices) {
      System.arraycopy(slice, 0, bytes, end, slice.length);
      end += slice.length;
    }
    appendOffset(VALUE, end);
  }

  /** Appends the list of the {@link #elements} that were appended since the last one. */
  public void endList() {
    appendOffset(VALUE, elements().size);
  }

  /**
   * Adds a field to the next document, and returns the vector to which the caller must append the
   * field's value. {@link #endDocument} follows the last field.
   *
   * @param path has the field's names as UTF-8, with a zero between them
   */
  public ColumnVector appendField(byte[] path, int from, int to, FieldKind kind) {
    return fields().append(size, path, from, to, kind);
  }

  /** Appends the document of the fields that were added since the last one. */
  public void endDocument() {
    fields().endDocument();
    appendOffset(VALUE, fields().overflowSize());
  }

  /** Appends a copy of a cell from another vector of the same type. */
  public void appendFrom(ColumnVector source, int row) {
    if (source.isUnchanged(row)) {
      appendUnchanged();
    } else if (!source.hasValue(row)) {
      appendNull();
    } else if (elements != null) {
      for (int i = source.start(row); i < source.end(row); i++) {
        elements.appendFrom(source.elements(), i);
      }
      endList();
    } else if (fields != null) {
      for (FieldReader field = new FieldReader(source, row); field.next(); ) {
        appendField(field.pathBytes(), field.pathStart(), field.pathEnd(), field.kind())
            .appendFrom(field.values(), field.index());
      }
      endDocument();
    } else if (source.holdsNumbers) {
      // These two calls suit any number and any bytes, and decimals that are held the other way.
      appendUnscaled(source.numbers[row]);
    } else {
      appendUnscaled(source.bytes, source.start(row), source.length(row));
    }
  }

  /** Does the same for the cells of several rows. */
  public void appendFrom(ColumnVector source, int[] rows, int count) {
    reserve(count, 0);
    boolean plainNumbers = holdsNumbers && source.holdsNumbers && !source.hasUnchanged;
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      if (plainNumbers && row < source.size) {
        appendNumber(source.states[row], source.numbers[row]);
      } else {
        appendFrom(source, row);
      }
    }
  }

  /** Makes room for this many more rows and bytes at once, which spares copying as they come. */
  public void reserve(int moreRows, int moreBytes) {
    if (moreRows > states.length - size) {
      int capacity = Math.max(Math.addExact(size, moreRows), size + size / 2 + MIN_GROWTH);
      states = Arrays.copyOf(states, capacity);
      if (holdsNumbers) {
        numbers = Arrays.copyOf(numbers, capacity);
      } else {
        offsets = Arrays.copyOf(offsets, capacity + 1);
      }
    }
    if (!holdsNumbers && elements == null && moreBytes > 0) {
      reserveBytes(moreBytes);
    }
  }

  /** Returns where the next value's bytes start. */
  private int reserveBytes(int more) {
    int used = offsets[size];
    if (more > bytes.length - used) {
      // The slack keeps the values after a huge one from copying it again.
      int slack = Math.min(bytes.length, MAX_RETAINED_BYTES / 2);
      bytes = Arrays.copyOf(bytes, Math.addExact(used, more) + Math.max(slack, used / 4));
    }
    return used;
  }

  private void appendNumber(byte state, long number) {
    int row = size;
    if (row == states.length) {
      reserve(1, 0);
    }
    states[row] = state;
    numbers[row] = number;
    size = row + 1;
  }

  private void appendOffset(byte state, int end) {
    if (size == states.length) {
      reserve(1, 0);
    }
    states[size] = state;
    offsets[++size] = end;
  }

  /** Removes all rows. It keeps its arrays, unless they are huge or were mostly unused. */
  public void clear() {
    if (isWasteful(bytes.length, holdsNumbers ? 0 : offsets[size], MAX_RETAINED_BYTES)) {
      bytes = NO_BYTES;
    }
    if (holdsNumbers != isNumeric(type)
        || isWasteful(states.length, size, MAX_RETAINED_BYTES / Long.BYTES)) {
      holdsNumbers = isNumeric(type);
      states = NO_BYTES;
      numbers = NO_NUMBERS;
      offsets = NO_OFFSETS;
    }
    size = 0;
    hasUnchanged = false;
    if (elements != null) {
      elements.clear();
    }
    if (fields != null) {
      fields.clear();
    }
  }

  private static boolean isWasteful(int capacity, int used, int max) {
    return capacity > max || (capacity > SMALL_ARRAY && capacity / 4 > used);
  }
}
