package io.lakeferry.source.mysql.load;

import static java.util.stream.Collectors.joining;

import io.lakeferry.common.chunk.Chunk;
import io.lakeferry.source.mysql.Sql;
import io.lakeferry.source.mysql.catalog.Field;
import io.lakeferry.source.mysql.types.CellCopier;
import io.lakeferry.source.mysql.types.ColumnType;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The SQL that compares columns with a chunk's bounds, in the order of ORDER BY and in a form for
 * which the server reads a range of an index. It would scan the table for {@code (a, b) > (1, 2)}.
 */
record Bounds(List<Field> columns) {
  static final String ALL_ROWS = "TRUE";

  /**
   * What to select for a bound. Strings are their bytes in hexadecimal, since not every character
   * set survives the way through Unicode. An ENUM sorts by the number of its label.
   */
  static String select(Field column) {
    return switch (column.type().kind()) {
      case TEXT, BYTES -> "HEX(" + column.sql() + ")";
      case ENUM, YEAR -> column.sql() + " + 0";
      case FLOAT, DOUBLE, BIT -> CellCopier.select(column.type(), column.sql());
      default -> "CONCAT(" + column.sql() + ")";
    };
  }

  String of(Chunk chunk) {
    if (chunk.nulls()) {
      return columns.get(0).sql() + " <=> NULL";
    }
    List<String> terms = new ArrayList<>();
    if (!chunk.lower().isEmpty()) {
      terms.add(compare(">=", chunk.lower(), false));
    }
    if (!chunk.upper().isEmpty()) {
      terms.add(
          compare(
              "<", chunk.upper(), !chunk.lower().isEmpty() && !chunk.lower().get(0).equals("0")));
    }
    return terms.isEmpty() ? ALL_ROWS : String.join(" AND ", terms);
  }

  /** The rows after these values, or with none, all that are not in the chunk of NULLs. */
  String after(List<String> values) {
    if (values.isEmpty()) {
      return columns.get(0).nullable() ? columns.get(0).sql() + " IS NOT NULL" : ALL_ROWS;
    }
    return compare(">", values, false);
  }

  private String compare(String operator, List<String> values, boolean firstAboveZero) {
    List<String> alternatives = new ArrayList<>();
    StringBuilder equalBefore = new StringBuilder();
    for (int i = 0; i < columns.size(); i++) {
      String own = i == columns.size() - 1 ? operator : operator.substring(0, 1);
      alternatives.add(
          equalBefore + term(columns.get(i), own, values.get(i), i == 0 && firstAboveZero));
      equalBefore.append(term(columns.get(i), "=", values.get(i), false)).append(" AND ");
    }
    return "(" + String.join(" OR ", alternatives) + ")";
  }

  static String term(Field column, String operator, String value, boolean aboveZero) {
    return column.type().kind() == ColumnType.Kind.ENUM
        ? enumTerm(column, operator, Integer.parseInt(value), aboveZero)
        : column.sql() + " " + operator + " " + literal(column.type(), value);
  }

  /** An index finds an ENUM only by equality, and not its error value, which has the number 0. */
  private static String enumTerm(Field column, String operator, int value, boolean aboveZero) {
    int first =
        switch (operator) {
          case "<" -> aboveZero ? 1 : 0;
          case "<=" -> 0;
          case ">" -> value + 1;
          default -> value;
        };
    int last =
        switch (operator) {
          case "<" -> value - 1;
          case "=", "<=" -> value;
          default -> column.type().labels().size();
        };
    if (first > last) {
      return "FALSE";
    }
    return first == 0
        ? column.sql() + " + 0 <= " + last
        : IntStream.rangeClosed(first, last)
            .mapToObj(Integer::toString)
            .collect(joining(", ", column.sql() + " IN (", ")"));
  }

  private static String literal(ColumnType type, String value) {
    return switch (type.kind()) {
      case INTEGER, DECIMAL, BIT, YEAR -> new BigDecimal(value).toPlainString();
      case FLOAT, DOUBLE -> {
        String number = Double.toString(Double.parseDouble(value));
        yield number.contains("E") ? number : number + "E0";
      }
      case TEXT -> "_" + type.charset() + " X" + Sql.literal(value);
      case BYTES -> "X" + Sql.literal(value);
      default -> Sql.literal(value);
    };
  }
}
