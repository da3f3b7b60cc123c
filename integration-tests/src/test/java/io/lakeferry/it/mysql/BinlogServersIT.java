package io.lakeferry.it.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakeferry.cli.servers.MySqlServer;
import io.lakeferry.cli.servers.MySqlServer.Flavor;
import io.lakeferry.it.Cluster;
import io.lakeferry.it.MySqlTestDatabase;
import io.lakeferry.it.NeedsLocalServers;
import io.lakeferry.it.SharedMySql;
import io.lakeferry.source.database.GapException;
import io.lakeferry.source.mysql.MySqlDatabase;
import io.lakeferry.source.mysql.MySqlSettings;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.connect.errors.ConnectException;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Binlogs that are purged, reset, switched to GTIDs, or continued by another server. */
class BinlogServersIT {
  @ParameterizedTest
  @EnumSource
  @NeedsLocalServers
  void aReplicaContinuesOnceItHasEverything(Flavor flavor) {
    try (MySqlServer primary = SharedMySql.likeShared(flavor).start();
        MySqlServer replica = SharedMySql.likeShared(flavor).start()) {
      MySqlTestDatabase db = MySqlTestDatabase.create(primary);
      MySqlTestDatabase copy = db.on(replica);
      BinlogFixture log = new BinlogFixture(db, "a INT");
      String identity;
      try (MySqlDatabase source = log.source()) {
        identity = source.log().identity();
      }
      try (MySqlTestDatabase unrelated = SharedMySql.newDatabase(flavor)) {
        assertThat(continues(unrelated, identity)).as("an unrelated server").isFalse();
      }
      catchUp(replica, db);
      assertThat(continues(copy, identity)).as("a replica").isTrue();

      assertThat(
              log.after(
                  "FLUSH LOCAL BINARY LOGS",
                  "ALTER TABLE t ADD b INT",
                  "INSERT t VALUES (1, 1, 1)"))
          .containsExactly("[1, 1, 1]");
      log.moveTo(replica);
      assertThatThrownBy(log::after)
          .isInstanceOf(flavor == Flavor.MYSQL ? GapException.class : ConnectException.class)
          .hasMessageContaining("a replica that is behind");

      db.execute("INSERT t VALUES (2, 2, 2)");
      catchUp(replica, db);
      primary.stopImmediately();
      assertThat(log.after("INSERT t VALUES (3, 3, 3)")).containsExactly("[2, 2, 2]", "[3, 3, 3]");
      assertThat(log.after("INSERT t VALUES (4, 4, 4)")).containsExactly("[4, 4, 4]");

      replica.stopImmediately();
      replica.start();
      assertThat(log.after("INSERT t VALUES (5, 5, 5)")).containsExactly("[5, 5, 5]");
      purgesAndResetsAreGaps(copy, log);
    }
  }

  @Test
  void withoutGtidsThePlaceInTheFileIsThePosition() {
    try (MySqlServer server =
        SharedMySql.likeShared(Flavor.MYSQL)
            .setting("gtid_mode", "OFF")
            .setting("binlog_checksum", "NONE")
            .start()) {
      MySqlTestDatabase db = MySqlTestDatabase.create(server);
      BinlogFixture log = new BinlogFixture(db, "a INT");
      assertThat(log.after()).isEmpty();
      assertThat(log.after("INSERT t VALUES (1, 1)", "FLUSH BINARY LOGS", "INSERT t VALUES (2, 2)"))
          .containsExactly("[1, 1]", "[2, 2]");
      // The catalog is read at the very place at which the DDL ends.
      db.execute("SET GLOBAL binlog_checksum = CRC32", "ALTER TABLE t ADD b INT");
      log.prepare();
      assertThat(log.after("INSERT t VALUES (3, 3, 3)", "FLUSH BINARY LOGS"))
          .containsExactly("[3, 3, 3]");
      purgesAndResetsAreGaps(db, log);

      assertThat(
              log.after(
                  "SET GLOBAL gtid_mode = OFF_PERMISSIVE",
                  "INSERT t VALUES (20, 0, 0)",
                  "SET GLOBAL gtid_mode = ON_PERMISSIVE",
                  "INSERT t VALUES (21, 0, 0)"))
          .containsExactly("[20, 0, 0]", "[21, 0, 0]");
      assertThat(
              log.after(
                  "SET GLOBAL gtid_mode = ON",
                  "SET gtid_next = 'AUTOMATIC:tag'",
                  "INSERT t VALUES (22, 0, 0)"))
          .containsExactly("[22, 0, 0]");
      assertThat(log.after("INSERT t VALUES (23, 0, 0)")).containsExactly("[23, 0, 0]");
      assertThatThrownBy(
              () ->
                  log.after(
                      "SET GLOBAL gtid_mode = ON_PERMISSIVE",
                      "SET GLOBAL gtid_mode = OFF_PERMISSIVE"))
          .isInstanceOf(GapException.class)
          .hasMessageContaining("switched off");
    }
  }

  @Test
  void validationRefusesAServerWithoutABinlog() {
    try (MySqlServer server =
        SharedMySql.likeShared(Flavor.MARIADB).setting("log_bin", null).start()) {
      MySqlTestDatabase db = MySqlTestDatabase.create(server);
      db.execute("CREATE TABLE t (id INT PRIMARY KEY)");
      try (MySqlDatabase source = source(db)) {
        assertThat(source.validate())
            .singleElement()
            .asString()
            .contains("binlog is off", "log_bin=");
      }
    }
  }

  private static void purgesAndResetsAreGaps(MySqlTestDatabase db, BinlogFixture log) {
    db.execute("INSERT t VALUES (10, 0, 0)", "FLUSH BINARY LOGS");
    // A file stays while a reader, or recovery, still needs it.
    Awaitility.await()
        .atMost(Duration.ofSeconds(60))
        .until(
            () -> {
              List<String> files = db.queryStrings("SHOW BINARY LOGS");
              db.execute("PURGE BINARY LOGS TO '" + files.get(files.size() - 1) + "'");
              return files.size() == 1;
            });
    assertThatThrownBy(log::after).isInstanceOf(GapException.class).hasMessageContaining("purged");

    String reset =
        db.server().flavor() == Flavor.MYSQL ? "RESET BINARY LOGS AND GTIDS" : "RESET MASTER";
    resetBinlog(db, reset);
    log.startOver();
    assertThat(log.after("INSERT t VALUES (11, 0, 0)")).containsExactly("[11, 0, 0]");
    resetBinlog(db, reset);
    assertThatThrownBy(log::after).isInstanceOf(GapException.class);
    assertThatThrownBy(() -> log.after("INSERT t VALUES (12, 0, 0)", "INSERT t VALUES (13, 0, 0)"))
        .as("once the binlog has grown past the position again")
        .isInstanceOf(GapException.class)
        .hasMessageContaining("restored or reset");
    log.startOver();
  }

  /** MariaDB refuses while it has not noticed that a reader has left. */
  private static void resetBinlog(MySqlTestDatabase db, String reset) {
    Awaitility.await()
        .atMost(Duration.ofSeconds(60))
        .ignoreExceptions()
        .untilAsserted(() -> db.execute(reset));
  }

  /** Replicates what the primary has so far, and no more. */
  private static void catchUp(MySqlServer replica, MySqlTestDatabase db) {
    MySqlServer primary = db.server();
    boolean mysql = primary.flavor() == Flavor.MYSQL;
    String change =
        mysql
            ? "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '%s', SOURCE_PORT = %d, SOURCE_USER = '%s', SOURCE_PASSWORD = '%s', SOURCE_AUTO_POSITION = 1, GET_SOURCE_PUBLIC_KEY = 1"
            : "CHANGE MASTER TO MASTER_HOST = '%s', MASTER_PORT = %d, MASTER_USER = '%s', MASTER_PASSWORD = '%s', MASTER_USE_GTID = slave_pos";
    String gtids =
        db.queryString(mysql ? "SELECT @@global.gtid_executed" : "SELECT @@global.gtid_binlog_pos");
    try (Connection connection = replica.connect("");
        Statement statement = connection.createStatement()) {
      statement.execute(
          change.formatted(primary.host(), primary.port(), primary.user(), primary.password()));
      statement.execute("START REPLICA");
      statement.execute(
          "DO %s('%s', 60)"
              .formatted(mysql ? "WAIT_FOR_EXECUTED_GTID_SET" : "MASTER_GTID_WAIT", gtids));
      statement.execute("STOP REPLICA");
      statement.execute("RESET REPLICA ALL");
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private static boolean continues(MySqlTestDatabase db, String identity) {
    try (MySqlDatabase source = source(db)) {
      return source.log().continues(identity);
    }
  }

  private static MySqlDatabase source(MySqlTestDatabase db) {
    return new MySqlDatabase(
        MySqlSettings.SPEC.parse(db.sourceSettings("servers", Cluster.sharedBroker())));
  }
}
