package io.lakeferry.source.jdbc;

import io.lakeferry.common.chunk.ChunkPlan;
import io.lakeferry.source.database.IntervalBound;
import io.lakeferry.source.database.Selection;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** The SQL for the rows of a {@link Selection}. Each database says how it compares its cursor. */
public abstract class SelectedRows {
  /** Measuring the table would cost far more than reading so few rows. */
  public static final long FEW = 100;

  private final Selection selection;
  private final String from;

  /** The last argument is what follows FROM. */
  protected SelectedRows(Selection selection, String from) {
    this.selection = selection;
    this.from = from;
  }

  /** Compares the cursor with a value that the database gave. */
  protected abstract String compare(String operator, String stored);

  protected abstract String compare(String operator, IntervalBound bound);

  /** Holds if the cursor is NULL; empty if it cannot be. */
  protected abstract Optional<String> isNull();

  /** The selected rows that have a cursor, in a form for which an index gives one range. */
  public String range() {
    List<String> terms = bounds();
    isNull().ifPresent(isNull -> terms.add("NOT (" + isNull + ")"));
    return terms.isEmpty() ? "TRUE" : String.join(" AND ", terms);
  }

  /** What to add to a chunk's own condition. */
  public String in(ChunkPlan plan, int chunk) {
    if (bounds().isEmpty()) {
      return "TRUE";
    }
    if (plan.size() > 1 && plan.columns().get(0).equals(selection.cursor())) {
      return plan.chunk(chunk).nulls() ? "TRUE" : range();
    }
    return isNull().map(isNull -> "(" + range() + " OR " + isNull + ")").orElseGet(this::range);
  }

  /** What ends the query of a table with these columns to order it by. */
  public String limit(List<String> order) {
    if (selection.mostRows() == 0) {
      return "";
    }
    return (order.isEmpty() ? "" : " ORDER BY " + String.join(", ", order))
        + " LIMIT "
        + selection.mostRows();
  }

  /** How many rows {@link #range} has. */
  public long count(Connection connection) throws SQLException {
    return Queries.one(
        connection, "SELECT count(*) FROM " + from + " WHERE " + range(), row -> row.getLong(1));
  }

  /** The first argument is the quoted cursor, and the second gives its text. */
  protected Optional<String> highest(Connection connection, String column, String text)
      throws SQLException {
    return Queries.first(
        connection,
        "SELECT %s FROM (SELECT %2$s FROM %3$s WHERE %4$s ORDER BY %2$s DESC LIMIT 1) AS found"
            .formatted(text, column, from, range()),
        row -> row.getString(1));
  }

  private List<String> bounds() {
    List<String> terms = new ArrayList<>();
    Optional.ofNullable(selection.start()).ifPresent(start -> terms.add(compare(">=", start)));
    Optional.ofNullable(selection.end()).ifPresent(end -> terms.add(compare("<=", end)));
    Optional.ofNullable(selection.from()).ifPresent(lowest -> terms.add(compare(">=", lowest)));
    Optional.ofNullable(selection.to()).ifPresent(highest -> terms.add(compare("<=", highest)));
    return terms;
  }

  /** The cursor, and then the key, which divides a run of equal cursors. */
  public List<String> splitColumns(List<String> key) {
    return Stream.concat(Stream.of(cursorName()), key.stream()).distinct().toList();
  }

  protected String cursorName() {
    return Objects.requireNonNull(selection.cursor(), "the selection has no cursor");
  }
}
