package io.lakeferry.source.mysql.log.ddl;

import io.lakeferry.common.model.TableId;
import io.lakeferry.source.jdbc.Queries;
import io.lakeferry.source.mysql.types.Declaration;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/**
 * What it takes to read a table's rows and to follow its DDL.
 *
 * @param charset of text columns that name none
 * @param key the primary key's columns when the catalog was read
 * @param dropped the columns dropped since then, in lower case
 */
public record TableDefinition(
    List<ColumnDefinition> columns, String charset, List<String> key, List<String> dropped) {
  private static final String COLUMNS =
      """
      SELECT COLUMN_NAME, COLUMN_TYPE, CHARACTER_SET_NAME, IS_NULLABLE = 'YES',
        COALESCE(GENERATION_EXPRESSION, '') <> '', EXTRA LIKE '%auto_increment%', COLUMN_KEY = 'PRI',
        TABLE_SCHEMA, TABLE_NAME
      FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? ORDER BY ORDINAL_POSITION""";

  public static TableDefinition read(Connection connection, TableId table) throws SQLException {
    List<String> key = new ArrayList<>();
    List<ColumnDefinition> columns =
        Queries.list(
            connection,
            COLUMNS,
            row -> {
              if (row.getBoolean(7)) {
                key.add(row.getString(1));
              }
              Declaration declared =
                  Declaration.parse(Declaration.spell(row.getString(2), row.getString(3)));
              return new ColumnDefinition(
                  row.getString(1),
                  declared,
                  row.getBoolean(4),
                  row.getBoolean(5),
                  row.getBoolean(6));
            },
            table.schema(),
            table.table());
    String collation =
        Queries.one(
            connection,
            "SELECT TABLE_COLLATION FROM information_schema.TABLES WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?",
            row -> Objects.toString(row.getString(1), ""),
            table.schema(),
            table.table());
    return new TableDefinition(columns, charsetOf(collation, ""), key, List.of());
  }

  /** Some of MariaDB's collations serve several character sets. */
  static String charsetOf(String collation, String otherwise) {
    String name = collation.toLowerCase(Locale.ROOT).split("_", -1)[0];
    return name.startsWith("uca") || name.equals("default") ? otherwise : name;
  }
}
