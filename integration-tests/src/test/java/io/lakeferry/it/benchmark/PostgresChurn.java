package io.lakeferry.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.demo.TripsDatabase;
import io.lakeferry.source.jdbc.Queries;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

/** Changes trips in PostgreSQL, with one statement for each transaction. */
final class PostgresChurn implements ChurnTarget {
  /** The columns of a trip, but for its key. */
  static final String VALUES =
      """
      vendor_id, pickup_at, dropoff_at, passenger_count, trip_distance, rate_code,
      store_and_forward, pickup_zone, dropoff_zone, payment_type, fare_amount, extra, tip_amount,
      tolls_amount, total_amount, medallion, recorded_at""";

  private static final String TRANSACTION =
      """
      WITH updated AS (
        UPDATE %1$s SET tip_amount = tip_amount + 1, total_amount = total_amount + 1
        WHERE id = ANY (%2$s) RETURNING id),
      inserted AS (
        INSERT INTO %1$s SELECT fresh, %3$s
        FROM unnest(%2$s, %2$s) AS drawn (fresh, model),
          LATERAL (SELECT * FROM %1$s WHERE id = model LIMIT 1) copied
        RETURNING id),
      deleted AS (DELETE FROM %1$s WHERE id = ANY (%2$s) RETURNING id)
      SELECT count(*), pg_current_wal_insert_lsn() - '0/0'
      FROM (TABLE updated UNION ALL TABLE inserted UNION ALL TABLE deleted) changed""";

  private final Connection connection;
  private final PreparedStatement statement;

  /**
   * {@code keys} is SQL that turns its one parameter, an array of numbers, into the table's keys.
   */
  PostgresChurn(Connection connection, String table, String keys) throws SQLException {
    this.connection = connection;
    statement = connection.prepareStatement(TRANSACTION.formatted(table, keys, VALUES));
    Queries.execute(
        connection, "SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off");
  }

  static PostgresChurn ofTrips(Connection connection) throws SQLException {
    return new PostgresChurn(connection, TripsDatabase.TABLE, "?::bigint[]");
  }

  @Override
  public long commit(Keys keys) throws SQLException {
    statement.setObject(1, keys.updated());
    statement.setObject(2, keys.inserted());
    statement.setObject(3, keys.models());
    statement.setObject(4, keys.deleted());
    try (ResultSet result = statement.executeQuery()) {
      result.next();
      assertThat(result.getLong(1)).isEqualTo(keys.count());
      return result.getLong(2);
    }
  }

  @Override
  public void flush() throws SQLException {
    Queries.execute(connection, "CHECKPOINT");
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
