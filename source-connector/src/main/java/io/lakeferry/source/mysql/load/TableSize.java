package io.lakeferry.source.mysql.load;

import static java.util.stream.Collectors.joining;

import io.lakeferry.source.jdbc.Queries;
import io.lakeferry.source.mysql.catalog.Statistics;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * How large a table is. The server's estimates are used only where a short look agrees with them.
 */
record TableSize(long rows, long bytes) {
  /** Counting so many rows takes a moment. */
  private static final long FEW_ROWS = 100_000;

  private static final int SAMPLE_ROWS = 100;

  static TableSize measure(Connection connection, LiveTable table) throws SQLException {
    Statistics estimate = Statistics.of(connection, table.id());
    if (estimate.rows() > FEW_ROWS
        && Queries.first(
                connection,
                "SELECT 1 FROM " + table.sql() + " LIMIT " + FEW_ROWS + ", 1",
                row -> true)
            .isPresent()) {
      return sampled(connection, table, estimate.rows(), estimate.bytes());
    }
    long rows =
        Queries.one(connection, "SELECT COUNT(*) FROM " + table.sql(), row -> row.getLong(1));
    boolean plausible = estimate.rows() > rows / 2 && estimate.rows() < rows * 2;
    return sampled(connection, table, rows, plausible ? estimate.bytes() : 0);
  }

  /** InnoDB counts rows as they come, but bytes only when it renews its statistics. */
  private static TableSize sampled(Connection connection, LiveTable table, long rows, long bytes)
      throws SQLException {
    return new TableSize(rows, Math.max(bytes, rows * rowBytes(connection, table)));
  }

  private static long rowBytes(Connection connection, LiveTable table) throws SQLException {
    String lengths =
        table.fields().stream().map(field -> "LENGTH(" + field.sql() + ")").collect(joining(", "));
    List<Long> sample =
        Queries.list(
            connection,
            "SELECT " + lengths + " FROM " + table.sql() + " LIMIT " + SAMPLE_ROWS,
            row -> {
              long bytes = 0;
              for (int i = 1; i <= table.fields().size(); i++) {
                bytes += row.getLong(i);
              }
              return bytes;
            });
    return (long) sample.stream().mapToLong(Long::longValue).average().orElse(0);
  }
}
