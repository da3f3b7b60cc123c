package io.lakeferry.source.load;

import java.time.InstantSource;

/**
 * A load's turn at its topic when rows are sent as envelopes, whose consumers cannot sort out late
 * ones. It begins once the offset store has the load, and ends once it has every chunk. Each time
 * it waits a little longer, until a replaced task would have seen the same and stopped.
 */
final class Turn {
  private static final long MARGIN_MS = 1000;

  private final InstantSource clock;
  private long beginsAt = Long.MAX_VALUE;
  private long endsAt = Long.MAX_VALUE;
  private boolean over;

  Turn(InstantSource clock) {
    this.clock = clock;
  }

  void loadStored() {
    beginsAt = Math.min(beginsAt, clock.millis() + MARGIN_MS);
  }

  void chunksStored() {
    endsAt = Math.min(endsAt, clock.millis() + MARGIN_MS);
  }

  boolean begun() {
    return clock.millis() >= beginsAt;
  }

  boolean over() {
    // The log must not be held again in the middle of a transaction, should the clock go back.
    over |= clock.millis() >= endsAt;
    return over;
  }
}
