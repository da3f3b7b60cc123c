package io.lakeferry.it.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.cli.servers.MySqlServer;
import io.lakeferry.common.model.TableId;
import io.lakeferry.it.Cluster;
import io.lakeferry.it.MySqlTestDatabase;
import io.lakeferry.source.database.ChangeStream;
import io.lakeferry.source.database.LogEvent;
import io.lakeferry.source.database.LogPosition;
import io.lakeferry.source.mysql.MySqlDatabase;
import io.lakeferry.source.mysql.MySqlSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Reads the binlog for a table {@code t}. Each reading is by a new run, as after a restart. */
final class BinlogFixture {
  private static final AtomicInteger COUNT = new AtomicInteger();
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final String prefix = "binlog" + COUNT.incrementAndGet();
  private MySqlTestDatabase db;
  private LogPosition position;

  /** Creates the table, with a key {@code id} and these columns, and starts from there. */
  BinlogFixture(MySqlTestDatabase db, String columns) {
    this.db = db;
    db.execute("CREATE TABLE t (id INT PRIMARY KEY, " + columns + ")");
    startOver();
  }

  void startOver() {
    try (MySqlDatabase source = source()) {
      position = source.log().establish();
      source.log().prepare(new TableId(db.name(), "t"));
    }
  }

  /** Reads the table's definition, as before a load. */
  void prepare() {
    try (MySqlDatabase source = source()) {
      source.log().open(position).close();
      source.log().prepare(new TableId(db.name(), "t"));
    }
  }

  void moveTo(MySqlServer server) {
    db = db.on(server);
  }

  MySqlDatabase source() {
    return new MySqlDatabase(
        MySqlSettings.SPEC.parse(db.sourceSettings(prefix, Cluster.sharedBroker())));
  }

  /** Runs the statements in one session, and tells what has happened since the last reading. */
  List<String> after(String... statements) {
    db.execute(statements);
    try (MySqlDatabase source = source();
        ChangeStream stream = source.log().open(position)) {
      return readUpTo(source.log().mark(), stream);
    }
  }

  private List<String> readUpTo(long mark, ChangeStream stream) {
    List<String> seen = new ArrayList<>();
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    for (boolean reached = false; !reached; ) {
      assertThat(deadline - System.nanoTime()).as("time left to reach the mark").isPositive();
      LogEvent event = stream.poll(Duration.ofMillis(100));
      if (event instanceof LogEvent.Committed committed) {
        assertThat(committed.position().order()).isGreaterThanOrEqualTo(position.order());
        position = committed.position();
        reached = position.order() >= mark;
      } else if (event instanceof LogEvent.RowChanged row) {
        seen.add(
            row.after() == null
                ? "-" + Arrays.toString(row.before())
                : Arrays.toString(row.after()));
      } else if (event instanceof LogEvent.Altered altered) {
        seen.add(altered.extent().name());
      } else if (event != null) {
        seen.add(event.getClass().getSimpleName());
      }
    }
    return seen;
  }
}
