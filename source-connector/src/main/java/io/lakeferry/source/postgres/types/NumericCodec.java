package io.lakeferry.source.postgres.types;

import io.lakeferry.common.TableException;
import io.lakeferry.common.batch.ColumnVector;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.source.database.ValueNotes;
import io.lakeferry.source.jdbc.Decimals;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * This codec reads a numeric as a decimal. Its binary form is four 16-bit numbers (the count of
 * digit groups, the first group's power of 10,000, the sign and the scale to print), then groups of
 * four digits.
 */
record NumericCodec(LakeType lakeType) implements TypeCodec {
  private static final int HEADER_BYTES = 8;
  private static final int GROUP_DIGITS = 4;
  private static final BigInteger GROUP_BASE = BigInteger.valueOf(10_000);
  private static final int POSITIVE = 0;
  private static final int NEGATIVE = 0x4000;
  private static final int NAN = 0xc000;
  private static final long NOT_SMALL = -1;
  private static final String NAN_RULE = "NaN is mirrored as NULL";

  @Override
  public boolean mayReadAsNull() {
    return true;
  }

  @Override
  public void copy(byte[] buffer, int offset, int length, ColumnVector out, ValueNotes notes) {
    int weight = BigEndian.int16(buffer, offset + 2);
    int sign = BigEndian.int16(buffer, offset + 4) & 0xffff;
    if (sign == NAN) {
      notes.altered(NAN_RULE);
      out.appendNull();
      return;
    }
    if (sign != POSITIVE && sign != NEGATIVE) {
      throw infinite(notes);
    }
    long small = smallUnscaled(buffer, offset + HEADER_BYTES, offset + length, weight);
    if (small != NOT_SMALL) {
      out.appendUnscaled(sign == NEGATIVE ? -small : small);
      return;
    }
    BigDecimal value = magnitude(buffer, offset + HEADER_BYTES, offset + length, weight);
    out.appendDecimal(Decimals.fit(sign == NEGATIVE ? value.negate() : value, lakeType, notes));
  }

  /** The unscaled magnitude, if it fits both the type and a long. */
  private long smallUnscaled(byte[] buffer, int start, int end, int weight) {
    int digits = Math.min(lakeType.precision(), LakeType.LONG_DIGITS);
    int exponent = weight * GROUP_DIGITS + lakeType.scale();
    long unscaled = 0;
    for (int at = start; at < end; at += Short.BYTES, exponent -= GROUP_DIGITS) {
      int group = BigEndian.int16(buffer, at);
      int room = digits - exponent;
      if (room <= 0
          || (room < GROUP_DIGITS && group >= Decimals.powerOfTen(room))
          || exponent <= -GROUP_DIGITS) {
        return NOT_SMALL;
      }
      if (exponent >= 0) {
        unscaled += group * Decimals.powerOfTen(exponent);
      } else {
        // A division by a constant is a multiplication, and several times as fast.
        int whole = exponent == -2 ? group / 100 : exponent == -1 ? group / 10 : group / 1000;
        if (whole * Decimals.powerOfTen(-exponent) != group) {
          return NOT_SMALL;
        }
        unscaled += whole;
      }
    }
    return unscaled;
  }

  private static BigDecimal magnitude(byte[] buffer, int start, int end, int weight) {
    BigInteger digits = BigInteger.ZERO;
    for (int at = start; at < end; at += Short.BYTES) {
      digits = digits.multiply(GROUP_BASE).add(BigInteger.valueOf(BigEndian.int16(buffer, at)));
    }
    int groups = (end - start) / Short.BYTES;
    return new BigDecimal(digits, (groups - 1 - weight) * GROUP_DIGITS);
  }

  @Override
  public @Nullable Object parse(String text, ValueNotes notes) {
    if (text.equals("NaN")) {
      notes.altered(NAN_RULE);
      return null;
    }
    if (text.endsWith("Infinity")) {
      throw infinite(notes);
    }
    return Decimals.fit(new BigDecimal(text), lakeType, notes);
  }

  @Override
  public @Nullable Object parse(byte[] buffer, int offset, int length, ValueNotes notes) {
    long unscaled = Decimals.parseUnscaled(buffer, offset, length, lakeType.scale());
    return Decimals.fitsShort(unscaled, lakeType)
        ? BigDecimal.valueOf(unscaled, lakeType.scale())
        : TypeCodec.super.parse(buffer, offset, length, notes);
  }

  @Override
  public String format(Object value) {
    return ((BigDecimal) value).toPlainString();
  }

  private TableException infinite(ValueNotes notes) {
    return notes.doesNotFit("an infinity, which " + lakeType + " lacks");
  }
}
