package io.lakeferry.it.benchmark;

import io.lakeferry.demo.TripsDatabase;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A table's row count and the sum of its rows' hashes, which compares tables in constant memory,
 * whatever the order of their rows and columns. As in a document, a NULL is the same as a missing
 * column. It knows the types of a {@link TripsDatabase}.
 */
record RowDigest(long rows, long checksum) {
  @Override
  public String toString() {
    return String.format(Locale.ROOT, "%,d rows, checksum %016x", rows, checksum);
  }

  /** Hashes values as numbers, since making text of them costs more than reading them. */
  static final class Sum {
    private long row;
    private long rows;
    private long checksum;

    void value(String column, @Nullable Object value) {
      if (value != null) {
        row += mix(column.hashCode(), hash(value));
      }
    }

    void endRow() {
      // Mixed once more, or values could change places between rows unnoticed.
      checksum += mix(0, row);
      rows++;
      row = 0;
    }

    RowDigest result() {
      return new RowDigest(rows, checksum);
    }

    /** Each kind of value starts from a number of its own. */
    private static long hash(Object value) {
      if (value instanceof Long || value instanceof Integer || value instanceof Short) {
        return mix(1, ((Number) value).longValue());
      }
      if (value instanceof BigDecimal decimal) {
        return mix(mix(2, decimal.scale()), decimal.unscaledValue().longValueExact());
      }
      if (value instanceof String text) {
        long hash = mix(3, text.length());
        for (int i = 0; i < text.length(); i++) {
          hash = mix(hash, text.charAt(i));
        }
        return hash;
      }
      if (value instanceof LocalDateTime time) {
        return mix(4, hash(time.atOffset(ZoneOffset.UTC)));
      }
      if (value instanceof OffsetDateTime time) {
        return mix(mix(5, time.toEpochSecond()), time.getNano());
      }
      if (value instanceof Double number) {
        return mix(6, Double.doubleToLongBits(number));
      }
      if (value instanceof LocalDate day) {
        return mix(8, day.toEpochDay());
      }
      if (value instanceof Boolean flag) {
        return mix(7, flag ? 1 : 0);
      }
      throw new IllegalArgumentException("A trip has no " + value.getClass().getName());
    }

    /** SplitMix64's step, in which every bit of the input changes about half of the output. */
    private static long mix(long state, long value) {
      long bits = (state + 1) * 0x9e3779b97f4a7c15L + value;
      bits = (bits ^ (bits >>> 30)) * 0xbf58476d1ce4e5b9L;
      bits = (bits ^ (bits >>> 27)) * 0x94d049bb133111ebL;
      return bits ^ (bits >>> 31);
    }
  }
}
