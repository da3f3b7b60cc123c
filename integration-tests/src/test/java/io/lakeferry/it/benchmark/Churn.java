package io.lakeferry.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Random;
import java.util.stream.LongStream;

/**
 * Transactions on PostgreSQL's trips: of each ten changes, six update, three insert and one
 * deletes.
 */
final class Churn implements AutoCloseable {
  private static final String TRANSACTION =
      """
      WITH updated AS (
          UPDATE trips SET tip_amount = tip_amount + 1, total_amount = total_amount + 1
          WHERE id = ANY (?) RETURNING id),
        inserted AS (
          INSERT INTO trips
          SELECT fresh, vendor_id, pickup_at, dropoff_at, passenger_count, trip_distance, rate_code,
            store_and_forward, pickup_zone, dropoff_zone, payment_type, fare_amount, extra, tip_amount,
            tolls_amount, total_amount, medallion, recorded_at
          FROM unnest(?::bigint[], ?::bigint[]) AS drawn (fresh, model),
            LATERAL (SELECT * FROM trips WHERE id = model LIMIT 1) copied
          RETURNING id),
        deleted AS (DELETE FROM trips WHERE id = ANY (?) RETURNING id)
      SELECT count(*), sum(id), pg_current_wal_insert_lsn() - '0/0'
      FROM (TABLE updated UNION ALL TABLE inserted UNION ALL TABLE deleted) changed""";

  private final Connection connection;
  private final PreparedStatement statement;
  private final Random random = new Random(1);
  private final BitSet deleted = new BitSet();
  private int highestId;
  private long changes;
  private long idSum;

  Churn(Connection connection, int rows) throws SQLException {
    this.connection = connection;
    statement = connection.prepareStatement(TRANSACTION);
    highestId = rows;
    try (Statement session = connection.createStatement()) {
      session.execute("SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off");
    }
  }

  /**
   * Commits random changes, a multiple of ten. Returns a log position that only the commit follows.
   */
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
    statement.setObject(1, Arrays.copyOf(live, 6 * tens));
    statement.setObject(2, LongStream.rangeClosed(highestId + 1L, highestId + 3L * tens).toArray());
    statement.setObject(3, Arrays.copyOf(live, 3 * tens));
    statement.setObject(4, removed);
    highestId += 3 * tens;
    try (ResultSet result = statement.executeQuery()) {
      result.next();
      assertThat(result.getLong(1)).isEqualTo(count);
      changes += count;
      idSum += result.getLong(2);
      return result.getLong(3);
    }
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
    connection.close();
  }
}
