package io.lakeferry.sink.hudi.timeline;

import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import org.apache.hudi.common.table.timeline.HoodieInstantTimeGenerator;

/** Hands out instant times, in UTC, that rise even if the clock does not. */
final class InstantTimes {
  private static final DateTimeFormatter FORMAT =
      HoodieInstantTimeGenerator.MILLIS_INSTANT_TIME_FORMATTER;

  private final InstantSource clock;
  private String last = "";

  InstantTimes(InstantSource clock) {
    this.clock = clock;
  }

  Instant now() {
    return clock.instant();
  }

  static String later(String a, String b) {
    return a.compareTo(b) >= 0 ? a : b;
  }

  static String of(long epochMillis) {
    return FORMAT.format(Instant.ofEpochMilli(epochMillis).atOffset(ZoneOffset.UTC));
  }

  static Instant parse(String time) {
    String exact = HoodieInstantTimeGenerator.fixInstantTimeCompatibility(time);
    return LocalDateTime.parse(exact, FORMAT).toInstant(ZoneOffset.UTC);
  }

  static String next(String time) {
    return of(parse(time).toEpochMilli() + 1);
  }

  synchronized String after(String time) {
    String floor = later(last, time);
    String next = of(clock.millis());
    if (next.compareTo(floor) <= 0) {
      next = next(floor);
    }
    last = next;
    return next;
  }
}
