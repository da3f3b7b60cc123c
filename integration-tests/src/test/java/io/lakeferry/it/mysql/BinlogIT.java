package io.lakeferry.it.mysql;

import java.util.ArrayList;
import java.util.Arrays;
import io.lakeferry.source.database.ChangeStream;
import io.lakeferry.it.Cluster;
import java.sql.Connection;
import java.time.Duration;
import org.junit.jupiter.params.provider.EnumSource;
import java.util.List;
import io.lakeferry.source.database.LogPosition;
import io.lakeferry.it.MySqlTestDatabase;
import org.junit.jupiter.params.ParameterizedTest;
import java.sql.SQLException;
import io.lakeferry.it.SharedMySql;
import java.sql.Statement;
import io.lakeferry.common.model.TableId;
import static org.assertj.core.api.Assertions.assertThat;
import io.lakeferry.cli.servers.MySqlServer.Flavor;

import io.lakeferry.source.database.LogEvent;
import io.lakeferry.source.mysql.MySqlDatabase;
import io.lakeferry.source.mysql.MySqlSettings;
/** The binlog at the seam. Each reading is by a new run, as after a restart. */
class BinlogIT {
  private MySqlTestDatabase db;
  private LogPosition position;

  private void start(Flavor flavor, String columns) {
    db = SharedMySql.newDatabase(flavor);
    db.execute("CREATE TABLE t (id INT PRIMARY KEY, " + columns + ")");
    try (MySqlDatabase source = source()) {
      position = source.log().establish();
      source.log().prepare(new TableId(db.name(), "t"));
    }
  }

  private MySqlDatabase source() {
    return new MySqlDatabase(MySqlSettings.SPEC.parse(db.sourceSettings("binlog_" + db.name(), Cluster.sharedBroker())));
  }

  private List<String> after(String... statements) throws SQLException {
    try (Connection connection = db.connect(); Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
    List<String> seen = new ArrayList<>();
    try (MySqlDatabase source = source(); ChangeStream stream = source.log().open(position)) {
      long mark = source.log().mark();
      long deadline = System.nanoTime() + Duration.ofSeconds(20).toNanos();
      for (boolean reached = false; !reached; ) {
        assertThat(deadline - System.nanoTime()).as("time left to reach the mark").isPositive();
        LogEvent event = stream.poll(Duration.ofMillis(100));
        if (event instanceof LogEvent.Committed committed) {
          position = committed.position();
          reached = position.order() >= mark;
        } else if (event instanceof LogEvent.RowChanged row) {
          seen.add(Arrays.deepToString(row.after()));
        } else if (event instanceof LogEvent.Altered altered) {
          seen.add(altered.extent().name());
        } else if (event != null) {
          seen.add(event.getClass().getSimpleName());
        }
      }
    }
    return seen;
  }

  @ParameterizedTest
  @EnumSource
  void followsRowsAndDdlAcrossRestartsAndRotation(Flavor flavor) throws SQLException {
    start(flavor, "a VARCHAR(9) CHARSET latin1, d DECIMAL(12,3), j JSON, w TIME(2), e DATETIME(6)");
    assertThat(after("INSERT t VALUES (1, 'é€', -12.5, '{\"a\": [1, 2.5]}', '-00:00:01.25', '1970-01-02')"))
        .containsExactly("[1, é€, -12.500, {\"a\": [1, 2.5]}, -1250000, 86400000000]");
    assertThat(after("FLUSH BINARY LOGS", "ALTER TABLE t DROP d, DROP j, DROP w, DROP e, ADD b BIGINT AFTER id, ADD INDEX (a)"))
        .isEmpty();
    assertThat(after("UPDATE t SET id = 2, b = 7", "TRUNCATE t", "ALTER TABLE t ADD c INT DEFAULT 5", "INSERT t (id) VALUES (3)",
            "ALTER TABLE t RENAME COLUMN c TO x", "INSERT t (id) VALUES (4)", "RENAME TABLE t TO u"))
        .containsExactly("[2, 7, é€]", "Truncated", "BACKFILLED", "[3, null, null, 5]", "REWRITTEN", "Unreadable", "REPLACED", "REPLACED");
  }

  @ParameterizedTest
  @EnumSource
  void xaCountsFromItsCommitAndPartialLoggingIsLoud(Flavor flavor) throws SQLException {
    start(flavor, "a INT");
    assertThat(after("XA START 'no'", "INSERT t VALUES (1, 1)", "XA END 'no'", "XA PREPARE 'no'", "XA ROLLBACK 'no'",
            "XA START 'yes'", "INSERT t VALUES (2, 2)", "XA END 'yes'", "XA PREPARE 'yes'"))
        .isEmpty();
    assertThat(after("XA COMMIT 'yes'", "SET binlog_row_image = MINIMAL", "UPDATE t SET a = 3",
            "SET binlog_format = STATEMENT", "DELETE FROM t"))
        .containsExactly("[2, 2]", "Unreadable", "REWRITTEN");
  }
}
