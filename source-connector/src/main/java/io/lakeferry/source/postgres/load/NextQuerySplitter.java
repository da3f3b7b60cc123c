package io.lakeferry.source.postgres.load;

import static java.util.stream.Collectors.joining;

import io.lakeferry.common.chunk.ChunkPlan;
import io.lakeferry.source.jdbc.ChunkRules;
import io.lakeferry.source.jdbc.KeyWalk;
import io.lakeferry.source.jdbc.Queries;
import io.lakeferry.source.postgres.catalog.Attribute;
import io.lakeferry.source.postgres.catalog.TableTree;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;

/** Walks any ordered columns, with one short query for each boundary. */
final class NextQuerySplitter {
  private final TableTree tree;
  private final List<Attribute> columns;

  /** Uses as many of the columns, from the first on, as one row comparison can order. */
  NextQuerySplitter(TableTree tree, List<Attribute> wanted) {
    this.tree = tree;
    String operators = wanted.get(0).operatorSchema();
    columns =
        IntStream.range(0, wanted.size())
            .takeWhile(
                i ->
                    i == 0
                        || (wanted.get(i).notNull()
                            && Objects.equals(operators, wanted.get(i).operatorSchema())))
            .mapToObj(wanted::get)
            .toList();
  }

  /** Splits the rows for which a condition holds. */
  ChunkPlan split(Connection connection, String among, long rows, int count) throws SQLException {
    List<List<String>> boundaries =
        KeyWalk.boundaries(
            rows,
            count,
            (after, skipped) ->
                skip(
                    connection,
                    among
                        + " AND "
                        + (after.isEmpty()
                            ? "NOT (" + Conditions.isNull(columns.get(0)) + ")"
                            : Conditions.compare(columns, ">", after)),
                    skipped));
    List<String> names = columns.stream().map(Attribute::name).toList();
    return new ChunkPlan(ChunkRules.NEXT_QUERY, names, boundaries, !columns.get(0).notNull());
  }

  private Optional<List<String>> skip(Connection connection, String condition, long rows)
      throws SQLException {
    String sql =
        "SELECT ARRAY[%1$s] FROM (SELECT %2$s FROM %3$s WHERE %4$s ORDER BY %2$s OFFSET %5$s LIMIT 1) AS found"
            .formatted(
                columns.stream().map(Conditions::text).collect(joining(", ")),
                columns.stream().map(Attribute::sql).collect(joining(", ")),
                tree.from(),
                condition,
                rows);
    return Queries.first(connection, sql, row -> List.of((String[]) row.getArray(1).getArray()));
  }
}
