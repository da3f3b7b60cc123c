package io.lakeferry.common.parquet;

import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import java.math.BigInteger;

/**
 * The storage says how a Parquet file lays out a column's values. A chunk can be copied into any
 * column that has the same storage.
 *
 * @param width the bytes of one value, or 0 if each has a length of its own. A boolean counts as
 *     one.
 * @param presentLevel the definition level of a value that is not NULL
 * @param repeated whether the values are the elements of lists
 */
public record ColumnStorage(Primitive primitive, int width, int presentLevel, boolean repeated) {
  private static final int INT_DIGITS = 9;

  /** Parquet's physical types, under its own names. */
  public enum Primitive {
    BOOLEAN,
    INT32,
    INT64,
    FLOAT,
    DOUBLE,
    BINARY,
    FIXED_LEN_BYTE_ARRAY
  }

  /** The storage that pages use, which is also Iceberg's. Documents have only their NULLs in it. */
  public static ColumnStorage of(Column column) {
    boolean list = column.type().kind() == LakeType.Kind.LIST;
    LakeType type = list ? column.type().elementType() : column.type();
    Primitive primitive =
        switch (type.kind()) {
          case BOOLEAN, FIELDS -> Primitive.BOOLEAN;
          case INT, DATE -> Primitive.INT32;
          case LONG, TIME, TIMESTAMP, TIMESTAMPTZ -> Primitive.INT64;
          case FLOAT -> Primitive.FLOAT;
          case DOUBLE -> Primitive.DOUBLE;
          case STRING, BINARY, LIST -> Primitive.BINARY;
          case DECIMAL -> ofDecimal(type.precision());
        };
    return of(
        primitive,
        fixedWidth(type.precision()),
        (column.optional() ? 1 : 0) + (list ? 2 : 0),
        list);
  }

  /** The fixed width counts only for the one type that has no width of its own. */
  public static ColumnStorage of(
      Primitive primitive, int fixedWidth, int presentLevel, boolean repeated) {
    int width =
        switch (primitive) {
          case BOOLEAN -> 1;
          case INT32, FLOAT -> Integer.BYTES;
          case INT64, DOUBLE -> Long.BYTES;
          case BINARY -> 0;
          case FIXED_LEN_BYTE_ARRAY -> fixedWidth;
        };
    return new ColumnStorage(primitive, width, presentLevel, repeated);
  }

  private static Primitive ofDecimal(int precision) {
    if (precision <= INT_DIGITS) {
      return Primitive.INT32;
    }
    return precision <= LakeType.LONG_DIGITS ? Primitive.INT64 : Primitive.FIXED_LEN_BYTE_ARRAY;
  }

  /** The fewest bytes that hold every decimal of so many digits. */
  public static int fixedWidth(int precision) {
    return BigInteger.TEN.pow(precision).subtract(BigInteger.ONE).toByteArray().length;
  }

  boolean holdsNumbers() {
    return primitive != Primitive.BINARY && primitive != Primitive.FIXED_LEN_BYTE_ARRAY;
  }
}
