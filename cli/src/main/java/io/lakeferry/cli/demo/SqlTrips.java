package io.lakeferry.cli.demo;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the trips have in common in every SQL database. */
abstract class SqlTrips implements TripsDatabase {
  private static final String DELETE = "DELETE FROM trips WHERE id = ?";
  private static final String TIP =
      "UPDATE trips SET tip_amount = tip_amount + 1, total_amount = total_amount + 1 WHERE id = ?";

  private final String insert;

  /** Reads one column of the current row, in the class that it has in the lake. */
  interface Cell {
    @Nullable Object read(ResultSet row) throws SQLException;
  }

  /** The statement inserts random trips with the ids from its first parameter to its second. */
  SqlTrips(String insert) {
    this.insert = insert;
  }

  abstract Connection connect() throws SQLException;

  abstract Cell cell(int column, String type);

  @Override
  public final Session openSession() throws SQLException {
    Connection connection = connect();
    connection.setAutoCommit(false);
    return new Session() {
      @Override
      public void change(long deleted, long tipped, long inserted) throws SQLException {
        execute(connection, DELETE, deleted);
        execute(connection, TIP, tipped);
        execute(connection, insert, inserted, inserted);
        connection.commit();
      }

      @Override
      public void close() throws SQLException {
        connection.close();
      }
    };
  }

  @Override
  public final Key key(long id) {
    return new Key("id", id);
  }

  @Override
  public final RowDigest digest() throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      // PostgreSQL's driver fetches in batches only inside a transaction.
      connection.setAutoCommit(false);
      statement.setFetchSize(10_000);
      ResultSet result = statement.executeQuery("SELECT * FROM trips");
      ResultSetMetaData meta = result.getMetaData();
      List<String> names = new ArrayList<>();
      List<Cell> cells = new ArrayList<>();
      for (int i = 1; i <= meta.getColumnCount(); i++) {
        names.add(meta.getColumnName(i));
        cells.add(cell(i, meta.getColumnTypeName(i)));
      }
      RowDigest.Sum sum = new RowDigest.Sum();
      while (result.next()) {
        for (int i = 0; i < cells.size(); i++) {
          sum.value(names.get(i), cells.get(i).read(result));
        }
        sum.endRow();
      }
      return sum.result();
    }
  }

  static void execute(Connection connection, String sql, long... parameters) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setLong(i + 1, parameters[i]);
      }
      statement.execute();
    }
  }
}
