package io.lakeferry.sink.lake;

/**
 * Where a change is in PostgreSQL's log, as Debezium states it.
 *
 * @param committedAt its transaction's commit time, in milliseconds
 * @param commit the end of the commit before its own
 */
public record LogPlace(long committedAt, long commit, long lsn) {
  public static final LogPlace UNKNOWN = new LogPlace(0, 0, 0);

  public boolean isKnown() {
    return lsn != 0;
  }

  public boolean isBefore(LogPlace other) {
    return isKnown() && (commit == other.commit ? lsn < other.lsn : commit < other.commit);
  }

  /** A restored database uses old positions again, but at a later time. */
  public boolean isCoveredBy(LogPlace reached) {
    return isBefore(reached) && committedAt <= reached.committedAt;
  }
}
