package io.lakeferry.source.mysql.catalog;

import io.lakeferry.common.model.TableId;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** The server's estimates for a table, which may be stale or zero. */
public record Statistics(long rows, long bytes) {
  public static Statistics of(Connection connection, TableId table) throws SQLException {
    return Scope.of(table)
        .read(
            connection,
            "TABLES",
            "TABLE_ROWS, DATA_LENGTH",
            "TABLE_NAME",
            row -> new Statistics(row.getLong("TABLE_ROWS"), row.getLong("DATA_LENGTH")))
        .getOrDefault(table, List.of(new Statistics(0, 0)))
        .get(0);
  }
}
