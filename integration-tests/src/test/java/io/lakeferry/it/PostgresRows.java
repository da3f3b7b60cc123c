package io.lakeferry.it;

import java.sql.Array;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/** A PostgreSQL table's rows, in the form in which {@link Spark} should give them back. */
final class PostgresRows {
  private static final int WIDEST_DECIMAL = 38;

  private PostgresRows() {}

  static SourceRows read(TestDatabase database, String schema, String table) {
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement()) {
      ResultSet result =
          statement.executeQuery("SELECT * FROM " + quote(schema) + "." + quote(table));
      return SourceRows.of(result, PostgresRows::value);
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  private static String quote(String identifier) {
    return '"' + identifier.replace("\"", "\"\"") + '"';
  }

  private static Object value(ResultSet row, int column, String type, int precision)
      throws SQLException {
    String text = row.getString(column);
    if (text == null) {
      return null;
    }
    if (type.startsWith("_")) {
      return elements(row.getArray(column), precision);
    }
    return switch (type) {
      case "bool" -> Boolean.toString(row.getBoolean(column));
      case "float4" -> Float.toString(row.getFloat(column));
      case "float8" -> Double.toString(row.getDouble(column));
      case "bytea" -> HexFormat.of().formatHex(row.getBytes(column));
      case "money" -> text.replaceAll("[$,]", "");
      case "numeric" ->
          text.equals("NaN") && precision > 0 && precision <= WIDEST_DECIMAL ? null : text;
      case "date" ->
          infinity(text)
              .map(LocalDateTime::toLocalDate)
              .orElse(row.getObject(column, LocalDate.class))
              .toString();
      case "timestamp" ->
          infinity(text).orElse(row.getObject(column, LocalDateTime.class)).toString();
      case "timestamptz" ->
          infinity(text)
              .map(bound -> bound.atOffset(ZoneOffset.UTC))
              .orElse(row.getObject(column, OffsetDateTime.class))
              .toInstant()
              .toString();
      default -> text;
    };
  }

  private static Optional<LocalDateTime> infinity(String text) {
    return switch (text) {
      case "infinity" -> Optional.of(LocalDateTime.parse("9999-12-31T23:59:59.999999"));
      case "-infinity" -> Optional.of(LocalDateTime.parse("0001-01-01T00:00"));
      default -> Optional.empty();
    };
  }

  private static List<Object> elements(Array array, int precision) throws SQLException {
    List<Object> elements = new ArrayList<>();
    ResultSet entries = array.getResultSet();
    while (entries.next()) {
      elements.add(value(entries, 2, array.getBaseTypeName(), precision));
    }
    return elements;
  }
}
