package io.lakeferry.source.mysql.log;

import static java.util.Objects.requireNonNull;

import io.lakeferry.common.config.Problem;
import io.lakeferry.common.model.TableId;
import io.lakeferry.source.database.ChangeLog;
import io.lakeferry.source.database.ChangeStream;
import io.lakeferry.source.database.GapException;
import io.lakeferry.source.database.LogPosition;
import io.lakeferry.source.database.LogRetention;
import io.lakeferry.source.database.ShapeChangedException;
import io.lakeferry.source.database.UnavailableException;
import io.lakeferry.source.jdbc.Queries;
import io.lakeferry.source.mysql.Connections;
import io.lakeferry.source.mysql.MySqlSettings;
import io.lakeferry.source.mysql.Sql;
import io.lakeferry.source.mysql.debezium.BinlogDump;
import io.lakeferry.source.mysql.debezium.DumpStart;
import io.lakeferry.source.mysql.log.ddl.TableDefinition;
import io.lakeferry.source.mysql.log.row.Charsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The binlog. It is only read: nothing is written to the server, and nothing keeps its files. */
public final class MySqlLog implements ChangeLog, AutoCloseable {
  private final MySqlSettings settings;
  private final Connections connections;
  private final HistoryTopic topic;
  private final Charsets charsets;
  private final AtomicLong reached = new AtomicLong();
  private volatile @Nullable SchemaHistory history;

  public MySqlLog(MySqlSettings settings, Connections connections) {
    this.settings = settings;
    this.connections = connections;
    topic = new HistoryTopic(settings);
    charsets = new Charsets(connections);
  }

  /** What keeps the binlog from showing every change. */
  public List<Problem> problems() {
    List<Problem> problems = new ArrayList<>(BinlogDump.problems(settings));
    problems.addAll(topic.problems());
    problems.addAll(connections.with(new Requirements(settings, connections.version())::problems));
    return problems;
  }

  /** The order of the binlog's end, which no visible commit comes after. */
  public long order(Connection connection) throws SQLException {
    return Visibility.settledHead(connection, connections.version()).order();
  }

  /** Those of every table. A prepared XA transaction is none: its rows count from its commit. */
  public Set<String> openWriters(TableId table) {
    return connections.with(connection -> Visibility.hidden(connection, connections.version()));
  }

  @Override
  public String identity() {
    return connections.with(connection -> Identity.read(connection, connections.mariaDb())).name();
  }

  @Override
  public boolean continues(String identity) {
    return connections.with(
        connection ->
            Identity.read(connection, connections.mariaDb()).continues(connection, identity));
  }

  @Override
  public LogPosition establish() {
    Head head = head();
    String name = UUID.randomUUID().toString();
    history = new SchemaHistory(name, topic);
    reached.set(0);
    Place place = head.still() || !head.byGtid() ? head.place() : null;
    String gtids = head.gtids(head.executed()).toString();
    return new Token(Token.VERSION, name, head.server(), head.byGtid(), gtids, place, 0, 0, 0, null)
        .at(head.order());
  }

  @Override
  public void include(TableId table) {
    prepare(table);
  }

  /** While the transaction has the table open no DDL can commit, so definition and order agree. */
  @Override
  public void prepare(TableId table) {
    SchemaHistory known = requireNonNull(history, "the log is neither established nor open");
    try {
      topic.append(
          connections.with(
              table,
              connection -> {
                connection.setAutoCommit(false);
                Queries.execute(connection, "SELECT 1 FROM " + Sql.quote(table) + " LIMIT 0");
                return known.read(
                    table, order(connection), TableDefinition.read(connection, table));
              }));
    } catch (ShapeChangedException e) {
      throw new UnavailableException("It no longer exists.", e);
    }
  }

  @Override
  public long mark() {
    long before = reached.get();
    long order = connections.with(this::order);
    if (order < before) {
      throw new UnavailableException("The binlog ends before what has been read of it.");
    }
    return order;
  }

  @Override
  public ChangeStream open(LogPosition after) {
    Token token = Token.parse(after.token());
    Continuity continuity = Continuity.read(connections);
    DumpStart start;
    try {
      start = continuity.start(token);
    } catch (GapException e) {
      throw continuity.judge(token, e);
    }
    SchemaHistory known = history;
    if (known == null || !known.name().equals(token.history())) {
      known = SchemaHistory.restore(token.history(), topic, after.order());
      history = known;
    }
    reached.set(after.order());
    boolean ignoreCase =
        connections.with(
            connection ->
                Queries.one(
                    connection, "SELECT @@lower_case_table_names", row -> row.getBoolean(1)));
    Tables tables = new Tables(settings, known, charsets, continuity.head().mariaDb(), ignoreCase);
    Cursor cursor = new Cursor(token, continuity.head(), start);
    return new BinlogStream(
        new BinlogDump(settings, connections, start),
        connections,
        continuity,
        cursor,
        tables,
        reached);
  }

  @Override
  public LogRetention retention(LogPosition reader) {
    Token token = Token.parse(reader.token());
    Place needed = token.prepared() != null ? token.prepared() : token.place();
    return connections.with(
        connection -> {
          long seconds =
              Queries.one(
                  connection, "SELECT @@global.binlog_expire_logs_seconds", row -> row.getLong(1));
          return new LogRetention(
              needed == null ? null : bytesAfter(connection, needed),
              null,
              seconds == 0 ? null : seconds * 1000);
        });
  }

  private static @Nullable Long bytesAfter(Connection connection, Place place) throws SQLException {
    List<Place> ends =
        Queries.list(
                connection, "SHOW BINARY LOGS", row -> new Place(row.getString(1), row.getLong(2)))
            .stream()
            .dropWhile(end -> !end.file().equals(place.file()))
            .toList();
    return ends.isEmpty()
        ? null
        : Math.max(0, ends.stream().mapToLong(Place::offset).sum() - place.offset());
  }

  private Head head() {
    return connections.with(connection -> Head.read(connection, connections.version()));
  }

  @Override
  public void close() {
    topic.close();
  }
}
