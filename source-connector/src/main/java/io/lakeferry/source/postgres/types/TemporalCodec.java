package io.lakeferry.source.postgres.types;

import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.source.database.ValueNotes;
import java.time.LocalDate;

/**
 * Dates and times. Both readers first get PostgreSQL's own number, which counts from the year 2000
 * and uses its extremes for the infinities, so that the rules for what the lake lacks exist once.
 */
enum TemporalCodec implements Codec {
  DATE(LakeType.DATE) {
    @Override
    public void copy(byte[] buffer, int offset, int length, CellWriter out, ValueNotes notes) {
      out.writePresent();
      out.writeInt(epochDay(BigEndian.int32(buffer, offset), notes));
    }

    @Override
    public Object parse(String text, ValueNotes notes) {
      return epochDay(IsoText.parseDate(text), notes);
    }

    @Override
    public String format(Object value) {
      return IsoText.formatDate((Integer) value);
    }
  },

  TIME(LakeType.TIME) {
    @Override
    public void copy(byte[] buffer, int offset, int length, CellWriter out, ValueNotes notes) {
      out.writePresent();
      out.writeLong(withinDay(BigEndian.int64(buffer, offset), notes));
    }

    @Override
    public Object parse(String text, ValueNotes notes) {
      return withinDay(IsoText.parseTime(text), notes);
    }

    @Override
    public String format(Object value) {
      return IsoText.formatTime((Long) value);
    }
  },

  TIMESTAMP(LakeType.TIMESTAMP),
  TIMESTAMPTZ(LakeType.TIMESTAMPTZ);

  private static final int FIRST_DAY = (int) LocalDate.of(1, 1, 1).toEpochDay();
  private static final int LAST_DAY = (int) LocalDate.of(9999, 12, 31).toEpochDay();
  private static final long MICROS_TO_2000 = IsoText.DAYS_TO_2000 * IsoText.MICROS_PER_DAY;
  private static final String INFINITY_RULE =
      "infinity is mirrored as 9999-12-31 and -infinity as 0001-01-01";

  @SuppressWarnings("ImmutableEnumChecker") // A record of immutable values.
  private final LakeType lakeType;

  TemporalCodec(LakeType lakeType) {
    this.lakeType = lakeType;
  }

  @Override
  public LakeType lakeType() {
    return lakeType;
  }

  @Override
  public void copy(byte[] buffer, int offset, int length, CellWriter out, ValueNotes notes) {
    long micros = epochMicros(BigEndian.int64(buffer, offset), notes);
    out.writePresent();
    out.writeLong(micros);
  }

  @Override
  public Object parse(String text, ValueNotes notes) {
    return epochMicros(IsoText.parseTimestamp(text), notes);
  }

  @Override
  public String format(Object value) {
    return IsoText.formatTimestamp((Long) value, this == TIMESTAMPTZ ? "+00" : "");
  }

  private static int epochDay(int since2000, ValueNotes notes) {
    if (since2000 == Integer.MAX_VALUE || since2000 == Integer.MIN_VALUE) {
      notes.altered(INFINITY_RULE);
      return since2000 > 0 ? LAST_DAY : FIRST_DAY;
    }
    return since2000 + IsoText.DAYS_TO_2000;
  }

  private static long withinDay(long micros, ValueNotes notes) {
    if (micros == IsoText.MICROS_PER_DAY) {
      notes.altered("24:00:00 is mirrored as 23:59:59.999999");
      return micros - 1;
    }
    return micros;
  }

  private static long epochMicros(long since2000, ValueNotes notes) {
    if (since2000 == Long.MAX_VALUE || since2000 == Long.MIN_VALUE) {
      notes.altered(INFINITY_RULE);
      return since2000 > 0
          ? (LAST_DAY + 1) * IsoText.MICROS_PER_DAY - 1
          : FIRST_DAY * IsoText.MICROS_PER_DAY;
    }
    if (since2000 > Long.MAX_VALUE - MICROS_TO_2000) {
      throw notes.doesNotFit("a timestamp after 294247-01-10, the last that the lake can hold");
    }
    return since2000 + MICROS_TO_2000;
  }
}
