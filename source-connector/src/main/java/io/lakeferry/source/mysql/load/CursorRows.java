package io.lakeferry.source.mysql.load;

import io.lakeferry.common.chunk.ChunkPlan;
import io.lakeferry.source.database.IntervalBound;
import io.lakeferry.source.database.Selection;
import io.lakeferry.source.jdbc.SelectedRows;
import io.lakeferry.source.mysql.Sql;
import io.lakeferry.source.mysql.catalog.Field;
import io.lakeferry.source.mysql.types.ColumnType;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** The rows that a pass selects of one table. */
final class CursorRows extends SelectedRows {
  private final LiveTable table;

  CursorRows(LiveTable table, Selection selection) {
    super(selection, table.sql());
    this.table = table;
  }

  Optional<String> highest(Connection connection) throws SQLException {
    return highest(connection, cursor().sql(), Bounds.select(cursor()));
  }

  /** The condition for a chunk, and any limit. */
  String of(ChunkPlan plan, int chunk, List<String> key) {
    Bounds bounds = new Bounds(plan.columns().stream().map(table::field).toList());
    List<String> order =
        key.stream().map(table::field).takeWhile(Field::ordered).map(Field::sql).toList();
    return bounds.of(plan.chunk(chunk)) + " AND " + in(plan, chunk) + limit(order);
  }

  @Override
  protected String compare(String operator, String stored) {
    return Bounds.term(cursor(), operator, stored, false);
  }

  @Override
  protected String compare(String operator, IntervalBound bound) {
    if (bound instanceof IntervalBound.Time time) {
      return "%s %s TIMESTAMP %s".formatted(cursor().sql(), operator, Sql.literal(time.text()));
    }
    BigDecimal number = ((IntervalBound.Amount) bound).value();
    return compare(
        operator,
        cursor().type().kind() == ColumnType.Kind.FLOAT
            ? Double.toString(number.floatValue())
            : number.toPlainString());
  }

  @Override
  protected Optional<String> isNull() {
    return cursor().nullable() ? Optional.of(cursor().sql() + " IS NULL") : Optional.empty();
  }

  private Field cursor() {
    return table.field(cursorName());
  }
}
