package io.lakeferry.source.postgres.load;

import io.lakeferry.common.chunk.ChunkPlan;
import io.lakeferry.source.jdbc.ChunkRules;
import io.lakeferry.source.jdbc.Queries;
import io.lakeferry.source.jdbc.Span;
import io.lakeferry.source.postgres.catalog.Attribute;
import io.lakeferry.source.postgres.catalog.TableTree;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * Splits the span between a column's least and greatest finite value evenly. Infinities and NaN
 * sort outside that span, and so fall into the first and the last chunk.
 */
record NumericRangeSplitter(Attribute column, Span span) {
  private static final int LARGEST_SCALE = 16_383;

  static NumericRangeSplitter measure(Connection connection, TableTree tree, Attribute column)
      throws SQLException {
    List<Attribute> columns = List.of(column);
    String finite =
        column.integer()
            ? Conditions.ALL_ROWS
            : Conditions.compare(columns, ">", List.of("-Infinity"))
                + " AND "
                + Conditions.compare(columns, "<", List.of("Infinity"));
    return Queries.one(
        connection,
        "SELECT coalesce(min(%1$s)::text, '0'), coalesce(max(%1$s)::text, '0') FROM %2$s WHERE %3$s"
            .formatted(column.sql(), tree.from(), finite),
        row ->
            new NumericRangeSplitter(
                column,
                new Span(new BigDecimal(row.getString(1)), new BigDecimal(row.getString(2)))));
  }

  ChunkPlan split(int count) {
    List<List<String>> boundaries =
        span.boundaries(count, column.integer() ? 0 : LARGEST_SCALE).stream()
            .map(boundary -> List.of(text(boundary)))
            .distinct()
            .toList();
    return new ChunkPlan(
        ChunkRules.NUMERIC_RANGE, List.of(column.name()), boundaries, !column.notNull());
  }

  /** PostgreSQL refuses a number that is too near zero for a float, where Java rounds it. */
  private String text(BigDecimal boundary) {
    return switch (column.baseType()) {
      case "real" -> Float.toString(Float.parseFloat(boundary.toString()));
      case "double precision" -> Double.toString(Double.parseDouble(boundary.toString()));
      default -> boundary.toPlainString();
    };
  }
}
