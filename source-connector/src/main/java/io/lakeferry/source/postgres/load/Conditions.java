package io.lakeferry.source.postgres.load;

import static java.util.stream.Collectors.joining;

import io.lakeferry.common.chunk.Chunk;
import io.lakeferry.common.chunk.ChunkPlan;
import io.lakeferry.source.jdbc.ChunkRules;
import io.lakeferry.source.postgres.Sql;
import io.lakeferry.source.postgres.catalog.Attribute;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The SQL that compares columns with values given as text. */
final class Conditions {
  static final String ALL_ROWS = "true";

  private Conditions() {}

  static String ofChunk(LiveTable table, ChunkPlan plan, int index) {
    Chunk chunk = plan.chunk(index);
    if (chunk.nulls()) {
      return isNull(table.column(plan.columns().get(0)));
    }
    List<String> terms = new ArrayList<>();
    if (!chunk.lower().isEmpty()) {
      terms.add(bound(table, plan, ">=", chunk.lower()));
    }
    if (!chunk.upper().isEmpty()) {
      terms.add(bound(table, plan, "<", chunk.upper()));
    }
    return terms.isEmpty() ? ALL_ROWS : String.join(" AND ", terms);
  }

  private static String bound(
      LiveTable table, ChunkPlan plan, String operator, List<String> values) {
    return plan.strategy().equals(ChunkRules.CTID)
        ? "ctid " + operator + " " + Sql.literal(values.get(0)) + "::tid"
        : compare(plan.columns().stream().map(table::column).toList(), operator, values);
  }

  /**
   * Compares columns, whose operators share a schema, in the order of ORDER BY. Without the schema
   * an extension's type such as citext would be compared as text, in another order.
   */
  static String compare(List<Attribute> columns, String operator, List<String> values) {
    return "(%s) OPERATOR(%s.%s) (%s)"
        .formatted(
            columns.stream().map(Conditions::operand).collect(joining(", ")),
            Sql.quote(Objects.requireNonNull(columns.get(0).operatorSchema())),
            operator,
            IntStream.range(0, columns.size())
                .mapToObj(i -> Sql.literal(values.get(i)) + "::" + columns.get(i).baseType())
                .collect(joining(", ")));
  }

  static String equal(Attribute column, @Nullable String value) {
    if (value == null) {
      return isNull(column);
    }
    return column.ordered()
        ? compare(List.of(column), "=", List.of(value))
        : text(column) + " = " + Sql.literal(value);
  }

  /** IS NULL would also hold for a composite value whose fields are all NULL. */
  static String isNull(Attribute column) {
    return column.sql() + " IS NOT DISTINCT FROM NULL";
  }

  /** The type's own text form, which a cast to text does not always give. */
  static String text(Attribute column) {
    return "concat(" + column.sql() + ")";
  }

  /** A domain over an enum has no operators of its own. The cast still allows an index scan. */
  private static String operand(Attribute column) {
    return column.domain() ? column.sql() + "::" + column.baseType() : column.sql();
  }
}
