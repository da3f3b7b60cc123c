package io.lakeferry.it;

import static org.awaitility.Awaitility.await;

import io.lakeferry.cli.servers.PostgresServer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;

/** A fresh database. Closing it drops it, with its replication slots. */
public final class TestDatabase implements AutoCloseable {
  private static final AtomicInteger COUNT = new AtomicInteger();

  private final PostgresServer server;
  private final String name;

  private TestDatabase(PostgresServer server, String name) {
    this.server = server;
    this.name = name;
  }

  public static TestDatabase create(PostgresServer server) {
    String name = "db" + COUNT.incrementAndGet();
    new TestDatabase(server, "postgres").execute("CREATE DATABASE " + name);
    return new TestDatabase(server, name);
  }

  /** The same database on a standby or a restored copy of its server. */
  public TestDatabase on(PostgresServer copy) {
    return new TestDatabase(copy, name);
  }

  public PostgresServer server() {
    return server;
  }

  public String host() {
    return server.host();
  }

  public int port() {
    return server.port();
  }

  public String user() {
    return server.user();
  }

  public String password() {
    return server.password();
  }

  public String name() {
    return name;
  }

  public String jdbcUrl() {
    return server.jdbcUrl(name);
  }

  /** The source connector's {@code database.*} settings, in a map that may be added to. */
  public Map<String, String> connectionSettings() {
    return new HashMap<>(
        Map.of(
            "database.hostname", host(),
            "database.port", Integer.toString(port()),
            "database.user", user(),
            "database.password", password(),
            "database.dbname", name));
  }

  /** A new connection as the superuser, which the caller closes. */
  public Connection connect() throws SQLException {
    return server.connect(name);
  }

  /** Runs the statements on one connection, each in a transaction of its own. */
  public void execute(String... statements) {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  /** All rows of a query, with the driver's objects as values. */
  public List<List<Object>> query(String sql, Object... parameters) {
    try (Connection connection = connect();
        PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
      ResultSet result = statement.executeQuery();
      List<List<Object>> rows = new ArrayList<>();
      while (result.next()) {
        List<Object> row = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(result.getObject(i));
        }
        rows.add(row);
      }
      return rows;
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  /** The first column of every row, as text or null. */
  public List<String> queryStrings(String sql, Object... parameters) {
    return query(sql, parameters).stream().map(row -> Objects.toString(row.get(0), null)).toList();
  }

  public String queryString(String sql, Object... parameters) {
    return queryStrings(sql, parameters).get(0);
  }

  public long queryLong(String sql, Object... parameters) {
    return Long.parseLong(queryString(sql, parameters));
  }

  @Override
  public void close() {
    TestDatabase admin = new TestDatabase(server, "postgres");
    // A connector that is still stopping must not take its slot again.
    admin.execute("ALTER DATABASE " + name + " ALLOW_CONNECTIONS false");
    await()
        .pollDelay(Duration.ZERO)
        .atMost(Duration.ofMinutes(1))
        .ignoreException(IllegalStateException.class)
        .untilAsserted(
            () -> {
              admin.query(
                  "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = ?", name);
              // This drops the database's slots too, once they are inactive.
              admin.execute("DROP DATABASE " + name + " WITH (FORCE)");
            });
  }
}
