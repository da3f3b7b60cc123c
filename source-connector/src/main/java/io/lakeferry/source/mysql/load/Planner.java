package io.lakeferry.source.mysql.load;

import static java.util.stream.Collectors.joining;

import io.lakeferry.common.chunk.ChunkPlan;
import io.lakeferry.source.SourceSettings;
import io.lakeferry.source.database.Selection;
import io.lakeferry.source.jdbc.ChunkRules;
import io.lakeferry.source.jdbc.KeyWalk;
import io.lakeferry.source.jdbc.Queries;
import io.lakeferry.source.jdbc.SelectedRows;
import io.lakeferry.source.jdbc.Span;
import io.lakeferry.source.mysql.catalog.Field;
import io.lakeferry.source.mysql.catalog.Index;
import io.lakeferry.source.mysql.catalog.Scope;
import io.lakeferry.source.mysql.types.CellCopier;
import io.lakeferry.source.mysql.types.ColumnType;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Chooses a keyed table's split columns, its strategy and its number of chunks. */
record Planner(SourceSettings settings, Connection connection, LiveTable table) {
  /** The most digits that a DOUBLE has after its point. */
  private static final int DOUBLE_SCALE = 1074;

  ChunkPlan plan(List<String> key) throws SQLException {
    String strategy = settings.chunkStrategy(table.id());
    boolean auto = strategy.equals(ChunkRules.AUTO);
    List<Field> columns = comparable(splitColumns(key, auto));
    if (columns.isEmpty()) {
      return ChunkPlan.whole(ChunkRules.WHOLE);
    }
    TableSize size = TableSize.measure(connection, table);
    int count = settings.chunkSizing(table.id()).chunkCount(size.rows(), size.bytes());
    Field first = columns.get(0);
    if (strategy.equals(ChunkRules.NUMERIC_RANGE)
        || (auto && columns.size() == 1 && first.type().kind() == ColumnType.Kind.INTEGER)) {
      Span span = span(first);
      if (!auto || span.dense(size.rows())) {
        return ranges(first, span, count);
      }
    }
    return walk(columns, Bounds.ALL_ROWS, size.rows(), count);
  }

  ChunkPlan planIncrement(List<String> key, Selection selection) throws SQLException {
    CursorRows selected = new CursorRows(table, selection);
    long rows = selected.count(connection);
    TableSize size =
        rows <= SelectedRows.FEW ? new TableSize(rows, 0) : TableSize.measure(connection, table);
    int count = settings.chunkSizing(table.id()).chunkCount(rows, size.rows(), size.bytes());
    return walk(comparable(selected.splitColumns(key)), selected.range(), rows, count);
  }

  /** Splits the rows for which a condition holds. */
  private ChunkPlan walk(List<Field> columns, String among, long rows, int count)
      throws SQLException {
    return new ChunkPlan(
        ChunkRules.NEXT_QUERY,
        columns.stream().map(Field::name).toList(),
        KeyWalk.boundaries(rows, count, (after, skipped) -> skip(columns, among, after, skipped)),
        columns.get(0).nullable());
  }

  /** Without an index every chunk would scan the table, so {@code auto} splits on nothing else. */
  private List<String> splitColumns(List<String> key, boolean auto) throws SQLException {
    Optional<String> chosen = settings.chunkColumn(table.id());
    if (chosen.isPresent() || !auto) {
      return chosen.map(List::of).orElse(key);
    }
    return Index.of(connection, Scope.of(table.id())).getOrDefault(table.id(), List.of()).stream()
        .filter(
            index -> index.identifies(table.fields()) || index.columns().get(0).equals(key.get(0)))
        .map(Index::sortedColumns)
        .filter(columns -> !columns.isEmpty())
        .findFirst()
        .orElse(List.of());
  }

  /** Only the first column's NULLs get a chunk. */
  private List<Field> comparable(List<String> names) {
    return names.stream()
        .map(table::field)
        .takeWhile(
            field -> field.ordered() && (!field.nullable() || field.name().equals(names.get(0))))
        .toList();
  }

  private Span span(Field column) throws SQLException {
    String sql =
        "SELECT COALESCE(%s, 0), COALESCE(%s, 0) FROM %s"
            .formatted(
                CellCopier.select(column.type(), "MIN(" + column.sql() + ")"),
                CellCopier.select(column.type(), "MAX(" + column.sql() + ")"),
                table.sql());
    return Queries.one(
        connection,
        sql,
        row -> new Span(new BigDecimal(row.getString(1)), new BigDecimal(row.getString(2))));
  }

  private static ChunkPlan ranges(Field column, Span span, int count) {
    ColumnType.Kind kind = column.type().kind();
    boolean exact = kind == ColumnType.Kind.INTEGER || kind == ColumnType.Kind.DECIMAL;
    List<List<String>> boundaries =
        span.boundaries(count, exact ? column.type().scale() : DOUBLE_SCALE).stream()
            // An index would round a bound that its column cannot hold.
            .map(
                at ->
                    exact
                        ? at.toPlainString()
                        : Double.toString(
                            kind == ColumnType.Kind.FLOAT ? at.floatValue() : at.doubleValue()))
            .distinct()
            .map(List::of)
            .toList();
    return new ChunkPlan(
        ChunkRules.NUMERIC_RANGE, List.of(column.name()), boundaries, column.nullable());
  }

  private Optional<List<String>> skip(
      List<Field> columns, String among, List<String> after, long rows) throws SQLException {
    String sql =
        "SELECT %s FROM %s WHERE %s ORDER BY %s LIMIT %s, 1"
            .formatted(
                columns.stream().map(Bounds::select).collect(joining(", ")),
                table.sql(),
                among + " AND " + new Bounds(columns).after(after),
                columns.stream().map(Field::sql).collect(joining(", ")),
                rows);
    return Queries.first(
        connection,
        sql,
        row -> {
          List<String> values = new ArrayList<>();
          for (int i = 1; i <= columns.size(); i++) {
            values.add(row.getString(i));
          }
          return values;
        });
  }
}
