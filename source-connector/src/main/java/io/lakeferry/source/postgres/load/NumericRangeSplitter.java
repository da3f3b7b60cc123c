package io.lakeferry.source.postgres.load;

import io.lakeferry.common.chunk.ChunkPlan;
import io.lakeferry.common.chunk.Ranges;
import io.lakeferry.source.jdbc.Queries;
import io.lakeferry.source.postgres.catalog.Attribute;
import io.lakeferry.source.postgres.catalog.ChunkRules;
import io.lakeferry.source.postgres.catalog.TableTree;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * Splits the span between a column's least and greatest finite value evenly. Infinities and NaN
 * sort outside that span, and so fall into the first and the last chunk.
 */
record NumericRangeSplitter(Attribute column, BigDecimal min, BigDecimal max) {
  /** Enough to cut even the span from 0 to 1 into the most chunks that a plan has. */
  private static final int EXTRA_DIGITS = 4;

  private static final int LARGEST_SCALE = 16_383;
  private static final int MOST_KEYS_PER_ROW = 4;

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
                column, new BigDecimal(row.getString(1)), new BigDecimal(row.getString(2))));
  }

  /** Whether the rows fill enough of the span for equal ranges to hold similar numbers of them. */
  boolean dense(long rows) {
    return max.subtract(min).compareTo(BigDecimal.valueOf(rows * MOST_KEYS_PER_ROW)) <= 0;
  }

  ChunkPlan split(int count) {
    int scale =
        column.integer()
            ? 0
            : Math.min(
                LARGEST_SCALE, Math.max(0, Math.max(min.scale(), max.scale())) + EXTRA_DIGITS);
    List<List<String>> boundaries =
        Ranges.boundaries(
                min.setScale(scale).unscaledValue(), max.setScale(scale).unscaledValue(), count)
            .stream()
            .map(unscaled -> List.of(text(new BigDecimal(unscaled, scale))))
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
