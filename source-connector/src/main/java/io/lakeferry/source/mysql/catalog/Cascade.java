package io.lakeferry.source.mysql.catalog;

import io.lakeferry.common.model.TableId;
import io.lakeferry.source.jdbc.Queries;
import io.lakeferry.source.mysql.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** A foreign key by which InnoDB changes a table's rows without writing them to the binlog. */
public record Cascade(TableId table, String constraint) {
  // REFERENTIAL_CONSTRAINTS has no TABLE_SCHEMA, and MariaDB shows it only to who may write.
  private static final Pattern CASCADING =
      Pattern.compile(
          "(?m)^\\s*CONSTRAINT `((?:[^`]|``)+)` FOREIGN KEY .* ON (?:DELETE|UPDATE) (?:CASCADE|SET NULL|SET DEFAULT)");

  /** Those of the tables. It reads the definition of each one that has a foreign key. */
  public static List<Cascade> of(Connection connection, Scope scope) throws SQLException {
    Map<TableId, List<Boolean>> refers =
        scope.read(
            connection,
            "KEY_COLUMN_USAGE",
            "REFERENCED_TABLE_NAME",
            "TABLE_NAME",
            row -> row.getString("REFERENCED_TABLE_NAME") != null);
    List<Cascade> cascades = new ArrayList<>();
    for (Map.Entry<TableId, List<Boolean>> table : refers.entrySet()) {
      if (table.getValue().contains(true)) {
        String definition =
            Queries.one(
                connection,
                "SHOW CREATE TABLE " + Sql.quote(table.getKey()),
                row -> row.getString(2));
        CASCADING
            .matcher(definition)
            .results()
            .forEach(found -> cascades.add(new Cascade(table.getKey(), found.group(1))));
      }
    }
    return cascades;
  }
}
