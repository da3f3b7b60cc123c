package io.lakeferry.source.postgres.types;

import io.lakeferry.common.batch.ColumnVector;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.source.database.ValueNotes;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Oid;

/**
 * This record says how the values of one PostgreSQL column reach the lake. Both readers give equal
 * values for the same cell, and throw a {@link io.lakeferry.common.TableException} for one that
 * does not fit, or a {@link io.lakeferry.source.database.ShapeChangedException} for a matrix. They
 * expect a session with UTF-8, {@code DateStyle=ISO} and {@code bytea_output=hex}. It is
 * thread-safe.
 *
 * @param family see {@link io.lakeferry.source.database.SourceColumn#family}
 */
public record PgType(TypeCodec codec, String family) {

  public LakeType lakeType() {
    return codec.lakeType();
  }

  /** Whether it is json or jsonb, or a domain over either. */
  public boolean isJson() {
    return family.equals("jsonb") || family.equals(BuiltInTypes.alone(Oid.JSON, -1));
  }

  /** Whether some values become NULL, so that even a NOT NULL column is optional in the lake. */
  public boolean mayReadAsNull() {
    return codec.mayReadAsNull();
  }

  /** What to select in a binary COPY for {@link #copyCell}. */
  public String selectExpression(String quotedColumn) {
    // concat calls the output function, as the log does; a cast to text differs for some types.
    // IS NOT NULL would be false for a composite with a NULL field.
    return codec.copiesBinary()
        ? quotedColumn
        : "CASE WHEN %1$s IS DISTINCT FROM NULL THEN pg_catalog.concat(%1$s) END"
            .formatted(quotedColumn);
  }

  /**
   * Appends one field of each of some rows of a binary COPY.
   *
   * @param positions where each row has the field's length. They are moved past the field.
   */
  public void copyCells(
      byte[] buffer, int[] positions, int rows, ColumnVector out, ValueNotes notes) {
    out.reserve(rows, 0);
    for (int row = 0; row < rows; row++) {
      int length = BigEndian.int32(buffer, positions[row]);
      int start = positions[row] + Integer.BYTES;
      if (length < 0) {
        out.appendNull();
        positions[row] = start;
      } else {
        copyCell(buffer, start, length, out, notes);
        positions[row] = start + length;
      }
    }
  }

  /** Appends the value of a field of a binary COPY that is not NULL. */
  public void copyCell(byte[] buffer, int offset, int length, ColumnVector out, ValueNotes notes) {
    // The JIT inlines the usual codecs only where each has a call of its own.
    if (codec instanceof PrimitiveCodec primitive) {
      primitive.copy(buffer, offset, length, out, notes);
    } else if (codec instanceof NumericCodec numeric) {
      numeric.copy(buffer, offset, length, out, notes);
    } else if (codec instanceof TemporalCodec temporal) {
      temporal.copy(buffer, offset, length, out, notes);
    } else if (codec instanceof TextCodec text) {
      text.copy(buffer, offset, length, out, notes);
    } else {
      codec.copy(buffer, offset, length, out, notes);
    }
  }

  /** The lake value for the UTF-8 text of the type's output function, which the log carries. */
  public @Nullable Object fromText(byte[] buffer, int offset, int length, ValueNotes notes) {
    return codec.parse(buffer, offset, length, notes);
  }

  /** Text that casts back to the column's type, for a lake value that no rule has altered. */
  public String toText(Object lakeValue) {
    return codec.format(lakeValue);
  }
}
