package io.lakeferry.it.benchmark;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Random;
import java.util.stream.LongStream;

/** Transactions on the trips: of each ten changes, six update, three insert and one deletes. */
final class Churn implements AutoCloseable {
  private static final int BACKLOG_TRANSACTION = 100;

  private final ChurnTarget target;
  private final Random random = new Random(1);
  private final BitSet deleted = new BitSet();
  private int highestId;
  private long changes;
  private long idSum;

  Churn(ChurnTarget target, int rows) {
    this.target = target;
    highestId = rows;
  }

  Churn(Connection postgres, int rows) throws SQLException {
    this(PostgresChurn.ofTrips(postgres), rows);
  }

  /** Commits random changes, a multiple of ten. Returns what {@link ChurnTarget#commit} does. */
  long commit(int count) throws SQLException {
    int tens = count / 10;
    long[] live =
        random
            .ints(1, highestId + 1)
            .filter(id -> !deleted.get(id))
            .distinct()
            .limit(7L * tens)
            .asLongStream()
            .toArray();
    long[] removed = Arrays.copyOfRange(live, 6 * tens, 7 * tens);
    Arrays.stream(removed).forEach(id -> deleted.set((int) id));
    long[] inserted = LongStream.rangeClosed(highestId + 1L, highestId + 3L * tens).toArray();
    highestId += inserted.length;
    changes += count;
    idSum += LongStream.of(live).sum() + LongStream.of(inserted).sum();
    return target.commit(
        new ChurnTarget.Keys(
            Arrays.copyOf(live, 6 * tens), inserted, Arrays.copyOf(live, 3 * tens), removed));
  }

  /** Commits so many changes in small transactions, and returns the position of the last. */
  long writeBacklog(long count) throws SQLException {
    long position = 0;
    for (long left = count; left > 0; left -= BACKLOG_TRANSACTION) {
      position = commit((int) Math.min(left, BACKLOG_TRANSACTION));
    }
    target.flush();
    return position;
  }

  /** By how many rows so many changes make the table grow. */
  static long growth(long changes) {
    return changes / 5;
  }

  /** How many changes there have been, and the sum of their keys. */
  Tally tally() {
    return new Tally(changes, idSum);
  }

  record Tally(long changes, long idSum) {
    Tally since(Tally earlier) {
      return new Tally(changes - earlier.changes, idSum - earlier.idSum);
    }
  }

  @Override
  public void close() throws SQLException {
    target.close();
  }
}
