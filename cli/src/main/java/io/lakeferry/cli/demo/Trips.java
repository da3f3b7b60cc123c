package io.lakeferry.cli.demo;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;

/** A table of made-up taxi trips, with 18 columns of mixed types. */
public final class Trips {
  public static final String TABLE = "trips";

  /** Inserts random trips with the ids from the first parameter to the second. */
  static final String INSERT =
      """
      INSERT INTO trips
      SELECT id, 1 + floor(random() * 2), pickup, pickup + (60 + floor(miles * 240)) * interval '1 second',
        CASE WHEN random() < 0.97 THEN 1 + floor(random() * 5) END, round(miles * 100) / 100,
        1 + floor(random() * random() * 6), random() < 0.01,
        1 + floor(random() * 265), 1 + floor(random() * 265),
        (ARRAY['card', 'card', 'cash', 'no charge', 'dispute'])[1 + floor(random() * 5)],
        fare, floor(random() * 3) / 2, tip, toll, fare + tip + toll,
        'cab-' || floor(random() * 13000), pickup AT TIME ZONE 'UTC' + random() * interval '1 day'
      FROM (
        SELECT *, 3 + floor(miles * 5) / 2 AS fare, floor(random() * miles * 80) / 100 AS tip,
          CASE WHEN miles > 12 THEN 6.94 ELSE 0 END AS toll
        FROM (
          SELECT id, random() * random() * 20 AS miles,
            timestamp '2024-01-01' + (id + floor(random() * 600)) * interval '1 second' AS pickup
          FROM generate_series(?::bigint, ?::bigint) id) drawn) priced
      """;

  private static final String CREATE =
      """
      CREATE TABLE trips (
        id bigint NOT NULL, vendor_id smallint NOT NULL,
        pickup_at timestamp NOT NULL, dropoff_at timestamp NOT NULL,
        passenger_count smallint, trip_distance double precision,
        rate_code integer, store_and_forward boolean,
        pickup_zone integer, dropoff_zone integer, payment_type varchar(16),
        fare_amount numeric(10,2), extra numeric(10,2), tip_amount numeric(10,2),
        tolls_amount numeric(10,2), total_amount numeric(10,2),
        medallion text, recorded_at timestamptz)
      """;

  private Trips() {}

  /** Creates the table with the ids 1 to {@code rows}. */
  public static void create(Connection connection, long rows) throws SQLException {
    try (Statement statement = connection.createStatement();
        PreparedStatement insert = connection.prepareStatement(INSERT)) {
      statement.execute(CREATE);
      statement.execute("SELECT setseed(0.5)");
      insert.setLong(1, 1);
      insert.setLong(2, rows);
      insert.execute();
      statement.execute("ALTER TABLE trips ADD PRIMARY KEY (id)");
      statement.execute("VACUUM ANALYZE trips");
    }
  }
}
