package io.lakeferry.source.jdbc;

import io.lakeferry.common.model.LakeType;
import io.lakeferry.source.database.ValueNotes;
import java.math.BigDecimal;
import java.util.stream.LongStream;

/** Fits numbers into a decimal type, never rounding. */
public final class Decimals {

  private static final long[] POWERS =
      LongStream.iterate(1, power -> power * 10).limit(LakeType.LONG_DIGITS + 1).toArray();

  private Decimals() {}

  public static long powerOfTen(int exponent) {
    return POWERS[exponent];
  }

  public static BigDecimal fit(BigDecimal value, LakeType type, ValueNotes notes) {
    if (value.scale() > type.scale() && value.stripTrailingZeros().scale() > type.scale()) {
      throw notes.doesNotFit("a number with more decimal places than " + type + " has");
    }
    BigDecimal scaled = value.setScale(type.scale());
    if (scaled.precision() > type.precision()) {
      throw notes.doesNotFit("a number too large for " + type);
    }
    return scaled;
  }
}
