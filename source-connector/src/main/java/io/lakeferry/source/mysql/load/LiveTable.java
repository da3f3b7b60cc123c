package io.lakeferry.source.mysql.load;

import io.lakeferry.common.model.TableId;
import io.lakeferry.source.database.ShapeChangedException;
import io.lakeferry.source.database.SourceColumn;
import io.lakeferry.source.database.TableShape;
import io.lakeferry.source.mysql.Sql;
import io.lakeferry.source.mysql.catalog.Field;
import io.lakeferry.source.mysql.catalog.Scope;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * A table's columns as the catalog has them now. Its checks throw {@link ShapeChangedException}.
 */
record LiveTable(TableId id, List<Field> fields) {
  /** Requires that the shape's columns still have their types and their order of values. */
  static LiveTable read(Connection connection, TableId id, TableShape shape, boolean mariaDb)
      throws SQLException {
    LiveTable table =
        new LiveTable(id, Field.of(connection, Scope.of(id), mariaDb).getOrDefault(id, List.of()));
    for (SourceColumn expected : shape.columns()) {
      Field found = table.field(expected.column().name());
      if (!found.typeName().equals(expected.sourceType())
          || !found.collation().equals(expected.revision())
          || (found.nullable() && !expected.column().optional())) {
        throw table.changed("column " + found.name() + " was altered");
      }
    }
    return table;
  }

  Field field(String name) {
    return fields.stream()
        .filter(field -> field.name().equals(name))
        .findFirst()
        .orElseThrow(() -> changed("column " + name + " is gone"));
  }

  String sql() {
    return Sql.quote(id);
  }

  private ShapeChangedException changed(String how) {
    return new ShapeChangedException("Table " + id + " changed while it was read: " + how + ".");
  }
}
