package io.lakeferry.common.strip;

import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.FieldKind;
import java.util.List;

/**
 * The cells of one column in a block.
 *
 * @param marks for each row, zero if its cell is NULL
 * @param values those of the other rows, in order
 */
@SuppressWarnings("ArrayRecordComponent") // Buffers that are passed on, never compared.
public record Strip(byte[] marks, Values values) {
  /** The column's type decides on the form. */
  public sealed interface Values {}

  /** A boolean is 0 or 1, and a decimal its unscaled value. */
  public record Numbers(long[] numbers) implements Values {}

  /** Values as a row has them, without their marks. */
  public record Encoded(byte[] bytes, int start, int end) implements Values {
    public CellReader reader() {
      return new CellReader(bytes, start, end);
    }
  }

  /** A row's document is made of the fields that are not NULL in that row, in this order. */
  public record Documents(List<Field> fields) implements Values {}

  /** A path comes more than once if its kind or its place differs between the documents. */
  public record Field(byte[] path, FieldKind kind, Strip strip) {}

  /** Suits a column of any type. */
  public static Strip ofNulls(int rows) {
    return new Strip(new byte[rows], new Numbers(new long[0]));
  }

  /** Floating-point numbers are left out, as their bytes compress better side by side. */
  static boolean holdsNumbers(LakeType type) {
    return switch (type.kind()) {
      case BOOLEAN, INT, DATE, LONG, TIME, TIMESTAMP, TIMESTAMPTZ -> true;
      case DECIMAL -> type.precision() <= LakeType.LONG_DIGITS;
      case FLOAT, DOUBLE, STRING, BINARY, LIST, FIELDS -> false;
    };
  }
}
