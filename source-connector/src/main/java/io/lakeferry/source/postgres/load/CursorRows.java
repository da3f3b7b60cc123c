package io.lakeferry.source.postgres.load;

import io.lakeferry.common.chunk.ChunkPlan;
import io.lakeferry.source.database.IntervalBound;
import io.lakeferry.source.database.Selection;
import io.lakeferry.source.jdbc.SelectedRows;
import io.lakeferry.source.postgres.Sql;
import io.lakeferry.source.postgres.catalog.Attribute;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** The rows that a pass selects of one table. */
final class CursorRows extends SelectedRows {
  private final LiveTable table;

  CursorRows(LiveTable table, Selection selection) {
    super(selection, table.tree().from());
    this.table = table;
  }

  Optional<String> highest(Connection connection) throws SQLException {
    return highest(connection, cursor().sql(), Conditions.text(cursor()));
  }

  /** The condition for a chunk, and any limit. */
  String of(ChunkPlan plan, int chunk, List<String> key) {
    // A bare name would stand for the selected expression, which no index orders.
    List<String> order =
        key.stream()
            .map(table::column)
            .takeWhile(Attribute::ordered)
            .map(column -> table.tree().table().sql() + "." + column.sql())
            .toList();
    return Conditions.ofChunk(table, plan, chunk) + " AND " + in(plan, chunk) + limit(order);
  }

  @Override
  protected String compare(String operator, String stored) {
    return Conditions.compare(List.of(cursor()), operator, List.of(stored));
  }

  @Override
  protected String compare(String operator, IntervalBound bound) {
    if (bound instanceof IntervalBound.Time time) {
      return "%s %s %s::timestamptz".formatted(cursor().sql(), operator, Sql.literal(time.text()));
    }
    String number = ((IntervalBound.Amount) bound).value().toPlainString();
    // An integer's type may not hold the bound, while a float has to round it as it does its
    // values.
    return cursor().integer()
        ? cursor().sql() + " " + operator + " " + number
        : compare(operator, number);
  }

  @Override
  protected Optional<String> isNull() {
    return cursor().notNull() ? Optional.empty() : Optional.of(Conditions.isNull(cursor()));
  }

  private Attribute cursor() {
    return table.column(cursorName());
  }
}
