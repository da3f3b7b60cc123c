package io.lakeferry.it;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** A fresh database that speaks SQL. */
public abstract class SqlDatabase implements SourceDatabase {
  /** A new connection as the superuser, which the caller closes. */
  public abstract Connection connect() throws SQLException;

  /** Runs the statements on one connection, each in a transaction of its own. */
  public void execute(String... statements) {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  /** All rows of a query, with the driver's objects as values. */
  public List<List<Object>> query(String sql, Object... parameters) {
    try (Connection connection = connect();
        PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
      ResultSet result = statement.executeQuery();
      List<List<Object>> rows = new ArrayList<>();
      while (result.next()) {
        List<Object> row = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(result.getObject(i));
        }
        rows.add(row);
      }
      return rows;
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  /** The first column of every row, as text or null. */
  public List<String> queryStrings(String sql, Object... parameters) {
    return query(sql, parameters).stream().map(row -> Objects.toString(row.get(0), null)).toList();
  }

  public String queryString(String sql, Object... parameters) {
    return queryStrings(sql, parameters).get(0);
  }

  public long queryLong(String sql, Object... parameters) {
    return Long.parseLong(queryString(sql, parameters));
  }
}
