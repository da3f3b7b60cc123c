package io.lakeferry.source.mysql.log;

import io.lakeferry.common.config.Problem;
import io.lakeferry.common.model.TableId;
import io.lakeferry.source.jdbc.Queries;
import io.lakeferry.source.mysql.Failures;
import io.lakeferry.source.mysql.MySqlSettings;
import io.lakeferry.source.mysql.ServerVersion;
import io.lakeferry.source.mysql.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What the server and the user need for the binlog to show every change. */
record Requirements(MySqlSettings settings, ServerVersion version) {
  private static final String VARIABLES =
      """
      SHOW GLOBAL VARIABLES WHERE Variable_name IN ('log_bin', 'binlog_format', 'binlog_row_image',
        'binlog_row_value_options', 'log_slave_updates', 'log_replica_updates', 'server_id', 'gtid_slave_pos')""";

  List<Problem> problems(Connection connection) throws SQLException {
    Map<String, String> values = new HashMap<>();
    Queries.list(connection, VARIABLES, row -> Map.entry(row.getString(1), row.getString(2)))
        .forEach(value -> values.put(value.getKey(), value.getValue()));
    if (!"ON".equals(values.get("log_bin"))) {
      return List.of(
          ofServer(
              "The server's binlog is off. Start it with log_bin=binlog and binlog_format=ROW."));
    }
    List<Problem> problems = new ArrayList<>();
    new TreeMap<>(
            Map.of(
                "binlog_format", "ROW", "binlog_row_image", "FULL", "binlog_row_value_options", ""))
        .forEach(
            (name, needed) -> {
              String value = values.getOrDefault(name, needed);
              if (!value.equals(needed)) {
                problems.add(
                    ofServer(
                        ("%s is %s, so the binlog lacks whole rows. Run SET GLOBAL %s = '%s', put the same in the"
                                + " server's configuration, and let the applications reconnect.")
                            .formatted(name, value, name, needed)));
              }
            });
    if (Long.toString(settings.serverId()).equals(values.get("server_id"))) {
      problems.add(
          new Problem(
              MySqlSettings.SERVER_ID,
              "database.server.id is the server's own id. Choose another."));
    }
    try {
      problems.addAll(filters(connection));
      Place end = Head.place(connection, version);
      Queries.execute(connection, "SHOW BINLOG EVENTS IN " + Sql.literal(end.file()) + " LIMIT 1");
      if (version.mariaDb()) {
        Queries.execute(connection, "SHOW BINARY LOGS");
      }
      if (version.mariaDb() && !grantsReplication(connection)) {
        problems.add(missingGrants());
      }
      String logsUpdates = version.mariaDb() ? "log_slave_updates" : "log_replica_updates";
      if ("OFF".equals(values.getOrDefault(logsUpdates, values.get("log_slave_updates")))
          && replicates(connection, values)) {
        problems.add(
            ofServer(
                "The server is a replica that leaves what it replicates out of its binlog. Restart it with %s=ON, or connect to its primary."
                    .formatted(logsUpdates)));
      }
    } catch (SQLException e) {
      if (!Failures.notPermitted(e)) {
        throw e;
      }
      problems.add(missingGrants());
    }
    return problems;
  }

  /** MariaDB lets BINLOG MONITOR show events, but not stream them. */
  private static boolean grantsReplication(Connection connection) throws SQLException {
    return Queries.list(connection, "SHOW GRANTS", row -> row.getString(1)).stream()
        .anyMatch(
            grant ->
                grant.matches(
                    "GRANT .*(ALL PRIVILEGES|REPLICATION (SLAVE|REPLICA))(,.*)? ON \\*\\.\\* .*"));
  }

  private boolean replicates(Connection connection, Map<String, String> values)
      throws SQLException {
    if (version.mariaDb()) {
      return Queries.one(
                  connection, "SHOW GLOBAL STATUS LIKE 'Slaves_running'", row -> row.getLong(2))
              > 0
          || !values.getOrDefault("gtid_slave_pos", "").isEmpty();
    }
    String query =
        version.major() == 8 && version.minor() == 0 ? "SHOW SLAVE STATUS" : "SHOW REPLICA STATUS";
    return Queries.first(connection, query, row -> true).isPresent();
  }

  private List<Problem> filters(Connection connection) throws SQLException {
    List<List<String>> lists =
        Queries.one(
            connection,
            Head.statusQuery(version),
            row -> List.of(names(row.getString(3)), names(row.getString(4))));
    List<String> only = lists.get(0);
    if (only.isEmpty() && lists.get(1).isEmpty()) {
      return List.of();
    }
    return Queries.list(
            connection,
            "SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES",
            row -> new TableId(row.getString(1), row.getString(2)))
        .stream()
        .filter(settings::selects)
        .map(TableId::schema)
        .distinct()
        .filter(schema -> only.isEmpty() ? lists.get(1).contains(schema) : !only.contains(schema))
        .map(
            schema ->
                ofServer(
                    "The binlog leaves out database %s. Restart the server without binlog_do_db and binlog_ignore_db."
                        .formatted(schema)))
        .toList();
  }

  private static List<String> names(@Nullable String list) {
    return list == null || list.isEmpty() ? List.of() : List.of(list.split(",", -1));
  }

  private Problem missingGrants() {
    return new Problem(
        MySqlSettings.USER,
        "User %s may not read the binlog. Run GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO %s."
            .formatted(settings.user(), Sql.literal(settings.user())));
  }

  private static Problem ofServer(String message) {
    return new Problem(MySqlSettings.HOSTNAME, message);
  }
}
