package io.lakeferry.sink.record;

import io.lakeferry.common.batch.CellRefusals;
import io.lakeferry.common.model.LakeType;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Date;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;

/**
 * Maps the temporal types of Connect, and of each of Debezium's {@code time.precision.mode}s, to
 * lake types.
 */
final class TemporalMappings {
  private static final long DAY = CellRefusals.MICROS_PER_DAY;
  private static final int FIRST_DAY = (int) LocalDate.of(1, 1, 1).toEpochDay();
  private static final int LAST_DAY = (int) LocalDate.of(9999, 12, 31).toEpochDay();
  private static final long FIRST = FIRST_DAY * DAY;
  private static final long LAST = (LAST_DAY + 1) * DAY - 1;

  /** What PostgreSQL's driver has for infinity. Debezium passes it on in any unit. */
  private static final long INFINITY = 9_223_372_036_825_200_000L;

  private static final long MINUS_INFINITY = -9_223_372_036_832_400_000L;

  /** PostgreSQL's last date. Debezium has later and far earlier ones for the infinities. */
  private static final long LAST_FINITE_DAY = LocalDate.of(5_874_897, 12, 31).toEpochDay();

  /** Debezium's usual form, which takes a fifth of the time when it is read by its places. */
  private static final Pattern UTC_TIMESTAMP =
      Pattern.compile("\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d\\.\\d{6}Z");

  private TemporalMappings() {}

  static Optional<ConnectTypeMapping> of(String name, RecordDialect dialect) {
    return Optional.ofNullable(
        switch (name) {
          case "org.apache.kafka.connect.data.Date" ->
              date(value -> Math.floorDiv(number(value), DAY / 1000));
          case "io.debezium.time.Date" -> date(TemporalMappings::number);
          case "io.debezium.time.IsoDate" ->
              date(text -> LocalDate.parse((String) text, DateTimeFormatter.ISO_DATE).toEpochDay());
          case "org.apache.kafka.connect.data.Time", "io.debezium.time.Time" ->
              time(dialect, value -> number(value) * 1000);
          case "io.debezium.time.MicroTime" -> time(dialect, TemporalMappings::number);
          case "io.debezium.time.NanoTime" -> time(dialect, value -> number(value) / 1000);
          case "io.debezium.time.IsoTime" ->
              time(
                  dialect,
                  text ->
                      LocalTime.parse((String) text, DateTimeFormatter.ISO_TIME).toNanoOfDay()
                          / 1000);
          // Debezium has this type only for columns without a zone.
          case "org.apache.kafka.connect.data.Timestamp" ->
              timestamp(
                  dialect == RecordDialect.PLAIN ? LakeType.TIMESTAMPTZ : LakeType.TIMESTAMP,
                  ChronoUnit.MILLIS);
          case "io.debezium.time.Timestamp" -> timestamp(LakeType.TIMESTAMP, ChronoUnit.MILLIS);
          case "io.debezium.time.MicroTimestamp" ->
              timestamp(LakeType.TIMESTAMP, ChronoUnit.MICROS);
          case "io.debezium.time.NanoTimestamp" -> timestamp(LakeType.TIMESTAMP, ChronoUnit.NANOS);
          case "io.debezium.time.IsoTimestamp" ->
              new ConnectTypeMapping(LakeType.TIMESTAMP, TemporalMappings::parse);
          case "io.debezium.time.ZonedTimestamp" ->
              new ConnectTypeMapping(LakeType.TIMESTAMPTZ, TemporalMappings::parse);
          default -> null;
        });
  }

  @SuppressWarnings("JavaUtilDate") // Connect's logical types are of that class.
  private static long number(Object value) {
    return value instanceof Date date ? date.getTime() : ((Number) value).longValue();
  }

  private static ConnectTypeMapping date(ToLongFunction<Object> days) {
    return new ConnectTypeMapping(LakeType.DATE, value -> finiteDay(days.applyAsLong(value)));
  }

  private static int finiteDay(long days) {
    if (Math.abs(days) <= LAST_FINITE_DAY) {
      return (int) days;
    }
    return days > 0 ? LAST_DAY : FIRST_DAY;
  }

  /** MySQL's time is a duration. PostgreSQL's may be 24:00, which no lake holds. */
  private static ConnectTypeMapping time(RecordDialect dialect, ToLongFunction<Object> micros) {
    if (dialect == RecordDialect.MYSQL) {
      return new ConnectTypeMapping(LakeType.LONG, micros::applyAsLong);
    }
    return new ConnectTypeMapping(
        LakeType.TIME,
        value -> {
          long time = micros.applyAsLong(value);
          if (time < 0 || time > DAY) {
            throw new ArithmeticException("a time outside the day");
          }
          return Math.min(time, DAY - 1);
        });
  }

  private static ConnectTypeMapping timestamp(LakeType type, ChronoUnit unit) {
    return new ConnectTypeMapping(
        type,
        value -> {
          long count = number(value);
          if (count >= INFINITY || count <= MINUS_INFINITY) {
            return count > 0 ? LAST : FIRST;
          }
          return micros(Instant.EPOCH.plus(count, unit));
        });
  }

  private static long parse(Object value) {
    String text = (String) value;
    if (text.endsWith("infinity")) {
      return text.startsWith("-") ? FIRST : LAST;
    }
    if (UTC_TIMESTAMP.matcher(text).matches()) {
      return micros(
          LocalDateTime.of(
                  part(text, 0, 4),
                  part(text, 5, 7),
                  part(text, 8, 10),
                  part(text, 11, 13),
                  part(text, 14, 16),
                  part(text, 17, 19),
                  part(text, 20, 26) * 1000)
              .toInstant(ZoneOffset.UTC));
    }
    var parsed =
        DateTimeFormatter.ISO_DATE_TIME.parseBest(text, Instant::from, LocalDateTime::from);
    return micros(
        parsed instanceof LocalDateTime local ? local.toInstant(ZoneOffset.UTC) : (Instant) parsed);
  }

  private static int part(String text, int from, int to) {
    return Integer.parseInt(text, from, to, 10);
  }

  /** No database has a finite time that microseconds cannot count. */
  private static long micros(Instant time) {
    long seconds = time.getEpochSecond();
    if (Math.abs(seconds) >= Long.MAX_VALUE / 1_000_000) {
      return seconds > 0 ? LAST : FIRST;
    }
    return seconds * 1_000_000 + time.getNano() / 1000;
  }
}
