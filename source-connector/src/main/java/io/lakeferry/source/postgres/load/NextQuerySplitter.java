package io.lakeferry.source.postgres.load;

import static java.util.stream.Collectors.joining;

import io.lakeferry.common.chunk.ChunkPlan;
import io.lakeferry.common.chunk.ChunkSizing;
import io.lakeferry.source.jdbc.Queries;
import io.lakeferry.source.postgres.catalog.Attribute;
import io.lakeferry.source.postgres.catalog.ChunkRules;
import io.lakeferry.source.postgres.catalog.TableTree;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;

/** Walks any ordered columns, with one short query for each boundary. */
final class NextQuerySplitter {
  /** Plans are stored with the offsets. Leaving a boundary out only joins two chunks. */
  private static final int LONGEST_BOUNDARY = 4096;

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

  ChunkPlan split(Connection connection, long rows, int count) throws SQLException {
    long step = Math.max(1, (rows + count - 1) / count);
    List<List<String>> boundaries = new ArrayList<>();
    Optional<List<String>> next =
        count == 1
            ? Optional.empty()
            : skip(connection, "NOT (" + Conditions.isNull(columns.get(0)) + ")", step);
    while (next.isPresent()) {
      if (next.get().stream().mapToInt(String::length).sum() <= LONGEST_BOUNDARY) {
        boundaries.add(next.get());
      }
      if (boundaries.size() + 2 > ChunkSizing.MAX_CHUNKS) {
        boundaries = new ArrayList<>(plan(boundaries).halved().boundaries());
        step *= 2;
      }
      // Strictly greater, so that a run of equal values cannot hold the walk in place.
      next = skip(connection, Conditions.compare(columns, ">", next.get()), step - 1);
    }
    return plan(boundaries);
  }

  private ChunkPlan plan(List<List<String>> boundaries) {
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
