package io.lakeferry.sink.mirror;

import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides when a table's trouble is final: the grace period is over, and the task has read all that
 * the topic held, since a later page may clear it.
 */
final class Alarm {
  private static final Logger LOG = LoggerFactory.getLogger(Alarm.class);
  private static final long REPEAT_MS = Duration.ofMinutes(5).toMillis();

  /** A task cannot see its topic's end, so it takes this much silence for it. */
  private static final long SILENCE_MS = 3000;

  private final InstantSource clock;
  private final long graceMs;
  private long lastBusyAt;
  private long newestTimestamp;
  private @Nullable String trouble;
  private long since;
  private long nextReportAt;

  Alarm(InstantSource clock, long graceMs) {
    this.clock = clock;
    this.graceMs = graceMs;
  }

  void received(Delivery record) {
    newestTimestamp = record.timestamp();
    busy();
  }

  /** Silence while the partition is paused says nothing. */
  void busy() {
    lastBusyAt = clock.millis();
  }

  /** Returns the trouble once it is final. */
  Optional<String> check(Optional<String> standing) {
    long now = clock.millis();
    if (!standing.equals(Optional.ofNullable(trouble))) {
      trouble = standing.orElse(null);
      since = now;
      nextReportAt = 0;
    }
    boolean caughtUp =
        newestTimestamp >= since || now - lastBusyAt >= Math.max(SILENCE_MS, graceMs);
    if (trouble == null || now - since < graceMs || !caughtUp) {
      return Optional.empty();
    }
    if (now >= nextReportAt) {
      nextReportAt = now + REPEAT_MS;
      LOG.error("A table is set aside. {}", trouble);
    }
    return standing;
  }
}
