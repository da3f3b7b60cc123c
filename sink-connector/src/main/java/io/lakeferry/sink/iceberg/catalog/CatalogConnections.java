package io.lakeferry.sink.iceberg.catalog;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Deque;
import java.util.Map;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.jdbc.JdbcClientPool;
import org.apache.iceberg.util.PropertyUtil;

/**
 * The connections of a JDBC catalog. Iceberg's own pool asks DriverManager, which does not see a
 * plugin's drivers; puts the URL, password and all, into its errors; and repeats a statement whose
 * connection broke, which makes a commit that succeeded look like one that lost a race.
 */
final class CatalogConnections extends JdbcClientPool {
  static final String POSTGRES = "jdbc:postgresql:";

  private static final int PING_SECONDS = 5;
  private static final Map<String, String> POSTGRES_DEFAULTS =
      Map.of(
          "connectTimeout", "5",
          "loginTimeout", "10",
          "socketTimeout", "60",
          "tcpKeepAlive", "true",
          "ApplicationName", "lakeferry-catalog");

  private final String url;
  private final Properties login = new Properties();
  private final Semaphore permits;
  private final Deque<Connection> idle = new ConcurrentLinkedDeque<>();
  private volatile boolean shut;

  CatalogConnections(Map<String, String> properties) {
    super(properties.get(CatalogProperties.URI), properties);
    url = requireNonNull(properties.get(CatalogProperties.URI));
    permits = new Semaphore(poolSize());
    if (url.startsWith(POSTGRES)) {
      login.putAll(POSTGRES_DEFAULTS);
    }
    login.putAll(PropertyUtil.propertiesWithPrefix(properties, JdbcCatalog.PROPERTY_PREFIX));
  }

  @Override
  public <R> R run(Action<R, Connection, SQLException> action, boolean retry)
      throws SQLException, InterruptedException {
    permits.acquire();
    try {
      Connection connection = liveConnection();
      try {
        return action.run(connection);
      } finally {
        idle.push(connection);
        if (shut) {
          close();
        }
      }
    } finally {
      permits.release();
    }
  }

  private Connection liveConnection() throws SQLException {
    for (Connection next = idle.poll(); next != null; next = idle.poll()) {
      if (next.isValid(PING_SECONDS)) {
        return next;
      }
      discard(next);
    }
    return connect();
  }

  Connection connect() throws SQLException {
    for (Driver driver : ServiceLoader.load(Driver.class, getClass().getClassLoader())) {
      if (driver.acceptsURL(url)) {
        return driver.connect(url, login);
      }
    }
    throw new SQLException(
        "no JDBC driver in the plugin's folder accepts this URL, whose form for PostgreSQL is"
            + " jdbc:postgresql://host:port/database");
  }

  @Override
  public void close() {
    shut = true;
    for (Connection next = idle.poll(); next != null; next = idle.poll()) {
      discard(next);
    }
  }

  private static void discard(Connection connection) {
    try {
      connection.close();
    } catch (SQLException ignored) {
      // It is of no more use either way.
    }
  }
}
