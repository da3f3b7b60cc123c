package io.lakeferry.sink.sequence;

import io.lakeferry.sink.lake.Bookmark;
import org.jspecify.annotations.Nullable;

/**
 * Why a table is set aside.
 *
 * @param since the page from which a restarted task has to read to find it again
 * @param awaitedLoad a load with this id or a higher one clears it
 * @param awaitedPosition so does a transaction at or after this position; {@link #NO_POSITION} if
 *     none may be applied
 */
record Trouble(String message, @Nullable Bookmark since, long awaitedLoad, long awaitedPosition) {
  static final long NO_POSITION = Long.MAX_VALUE;

  boolean halts() {
    return awaitedPosition == NO_POSITION;
  }

  /** Both at once. The message is that of the one which is harder to clear. */
  Trouble and(Trouble later) {
    return new Trouble(
        later.awaitedLoad > awaitedLoad || (later.halts() && !halts()) ? later.message : message,
        since,
        Math.max(awaitedLoad, later.awaitedLoad),
        Math.max(awaitedPosition, later.awaitedPosition));
  }
}
