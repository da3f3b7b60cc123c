package io.lakeferry.it.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.common.chunk.ChunkPlan;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.RowWriter;
import io.lakeferry.it.SharedPostgres;
import io.lakeferry.it.TestDatabase;
import io.lakeferry.source.database.TableShape;
import io.lakeferry.source.database.TableStatus;
import io.lakeferry.source.postgres.PostgresDatabase;
import io.lakeferry.source.postgres.PostgresSettings;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A fresh database with a {@link PostgresDatabase} on it, whose settings a test may change. */
final class SourceFixture implements AutoCloseable {
  static final TableId T = new TableId("public", "t");

  final TestDatabase sql;
  private final Map<String, String> settings;
  private PostgresDatabase database;

  SourceFixture() {
    this(SharedPostgres.newDatabase());
  }

  SourceFixture(TestDatabase sql) {
    this.sql = sql;
    settings = sql.connectionSettings();
    settings.put("topic.prefix", sql.name());
    settings.put("table.include.list", ".*");
  }

  /** A null value removes the setting. */
  SourceFixture set(String name, Object value) {
    disconnect();
    settings.compute(name, (key, old) -> value == null ? null : value.toString());
    return this;
  }

  PostgresDatabase database() {
    if (database == null) {
      database = new PostgresDatabase(PostgresSettings.SPEC.parse(settings));
    }
    return database;
  }

  /** The name of both the slot and the publication. */
  String name() {
    return "lakeferry_" + sql.name();
  }

  /** Switches to a new user with these options, and returns its name. */
  String loginAs(String options) {
    String user = sql.name() + "_user";
    sql.execute("CREATE USER " + user + " PASSWORD 'its-secret' " + options);
    set("database.user", user).set("database.password", "its-secret");
    return user;
  }

  TableStatus status(TableId table) {
    return database().catalog().describe(table).orElseThrow();
  }

  TableStatus.Usable usable(TableId table) {
    TableStatus status = status(table);
    assertThat(status).isInstanceOf(TableStatus.Usable.class);
    return (TableStatus.Usable) status;
  }

  TableShape shape(TableId table) {
    return usable(table).shape();
  }

  String refusal(TableId table) {
    TableStatus status = status(table);
    assertThat(status).isInstanceOf(TableStatus.Refused.class);
    return ((TableStatus.Refused) status).reason();
  }

  /** Runs the first statement that a message proposes. */
  void follow(String message) {
    Matcher statement = Pattern.compile("`([^`]+)`").matcher(message);
    assertThat(statement.find()).as(message).isTrue();
    sql.execute(statement.group(1));
  }

  ChunkPlan plan(TableId table) {
    return database().chunks().plan(table, shape(table));
  }

  /** The rows of each chunk. */
  List<List<List<Object>>> readAll(TableId table, ChunkPlan plan) {
    TableShape shape = shape(table);
    return IntStream.range(0, plan.size())
        .mapToObj(chunk -> read(table, shape, plan, chunk))
        .toList();
  }

  List<List<Object>> read(TableId table, TableShape shape, ChunkPlan plan, int chunk) {
    List<List<Object>> rows = new ArrayList<>();
    database().chunks().read(table, shape, plan, chunk, writer(shape, rows::add));
    return rows;
  }

  static RowWriter writer(TableShape shape, Consumer<List<Object>> rows) {
    CellWriter cells = new CellWriter();
    return new RowWriter() {
      @Override
      public CellWriter cells() {
        return cells;
      }

      @Override
      public void endRow() {
        rows.accept(Arrays.asList(new CellReader(cells.toByteArray()).readRow(shape.schema())));
        cells.clear();
      }
    };
  }

  /** A connection on which the statements have run in a transaction that is still open. */
  Connection begin(String statements) throws SQLException {
    Connection connection = sql.connect();
    connection.setAutoCommit(false);
    try (Statement statement = connection.createStatement()) {
      statement.execute(statements);
    }
    return connection;
  }

  /** How many of the source's sessions meet a condition on {@code pg_stat_activity}. */
  long sessions(String condition) {
    return sql.queryLong(
        "SELECT count(*) FROM pg_stat_activity WHERE application_name = ? AND " + condition,
        "lakeferry " + sql.name());
  }

  void disconnect() {
    if (database != null) {
      database.close();
      database = null;
    }
  }

  @Override
  public void close() {
    disconnect();
    sql.close();
  }
}
