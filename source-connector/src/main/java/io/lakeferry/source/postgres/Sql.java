package io.lakeferry.source.postgres;

import io.lakeferry.common.model.TableId;
import java.sql.Connection;
import java.sql.SQLException;

/** Puts names and values into statements as text. */
public final class Sql {
  private Sql() {}

  public static String quote(String identifier) {
    return '"' + identifier.replace("\"", "\"\"") + '"';
  }

  public static String quote(TableId table) {
    return quote(table.schema()) + "." + quote(table.table());
  }

  /** For COPY, which binds nothing. Every session has {@code standard_conforming_strings} on. */
  public static String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  public static int majorVersion(Connection connection) throws SQLException {
    return connection.getMetaData().getDatabaseMajorVersion();
  }
}
