package io.lakeferry.it.passes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.lakeferry.common.page.Message;
import io.lakeferry.it.SqlDatabase;
import io.lakeferry.it.passes.PassRig.Pass;
import io.lakeferry.source.jdbc.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The same for what only tables have: columns, and perhaps no key. */
abstract class SqlPassContract extends PassContract {
  static final int DAY = 86_400;

  @Test
  void aNewColumnJoinsAnIncrementUnlessOldRowsHaveValuesInIt() {
    events.put("t", 1, 3, id -> (int) id, "row");
    rig.start().pass();

    events.execute("ALTER TABLE t ADD extra int");
    Pass evolved = rig.pass();
    assertThat(evolved.ids()).containsExactly(3L);
    assertThat(evolved.begin().schema().indexOf("extra")).isEqualTo(3);

    events.execute("ALTER TABLE t ADD filled int DEFAULT 7");
    assertThat(rig.pass().ids()).hasSize(3);

    events.execute("ALTER TABLE t RENAME COLUMN note TO remark");
    rig.set("reload.auto.max.mb", 0).start();
    assertThat(rig.until(Message.SetAside.class).reason())
        .contains("needs a reload", "full.refresh");
    assertThat(rig.set("full.refresh", "now").start().pass().ids()).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"cursor", "snapshot"})
  void aDropIsAnnouncedOnceAndARenameNever(String mode) {
    events.execute("ALTER TABLE t ADD extra int");
    rig.set("sync.mode", mode).set("sync.interval.ms", 5000).start().pass();

    events.execute("ALTER TABLE t RENAME COLUMN note TO remark");
    rig.pass();
    events.execute("ALTER TABLE t DROP extra");
    Pass dropping = rig.pass();
    rig.pass();
    rig.start().pass();

    assertThat(rig.messages(Message.Checkpoint.class))
        .extracting(Message.Checkpoint::lineage, Message.Checkpoint::dropped)
        .containsExactly(tuple(dropping.begin().lineage(), List.of("extra")));
  }

  @Test
  void aTableThatIsSetAsideGoesOnFromItsCursorOnceItIsMended() {
    events.put("t", 1, 3, id -> (int) id, "row");
    rig.start().pass();
    events.execute("ALTER TABLE t RENAME COLUMN at TO hidden");
    assertThat(rig.until(Message.SetAside.class).reason()).contains("incremental.key names at");

    events.execute("ALTER TABLE t RENAME COLUMN hidden TO at");
    events.put("t", 4, 4, "new");
    assertThat(rig.pass().ids()).containsExactlyInAnyOrder(3L, 4L);
  }

  @Test
  void aRowThatCommitsAfterAHigherCursorWasNotedArrives() throws SQLException {
    events.put("t", 1, 10, "old");
    try (Connection early = begin(2, "2024-03-01")) {
      assertThat(rig.start().pass().ids()).containsExactly(1L);
      early.commit();
    }
    assertThat(rig.pass().ids()).containsExactlyInAnyOrder(1L, 2L);

    try (Connection first = begin(3, "2024-04-01")) {
      events.put("t", 4, 90 * DAY, "higher");
      assertThat(rig.pass().ids()).containsExactlyInAnyOrder(1L, 4L);
      try (Connection second = begin(5, "2024-07-01")) {
        events.put("t", 6, 180 * DAY, "highest");
        assertThat(rig.pass().ids())
            .as("nothing is read again yet")
            .containsExactlyInAnyOrder(4L, 6L);
        second.commit();
      }
      assertThat(rig.pass().ids()).containsExactlyInAnyOrder(4L, 5L, 6L);
      assertThat(rig.start().pass().ids()).doesNotContain(2L, 3L);
      first.commit();
    }
    assertThat(rig.start().pass().ids()).contains(3L).doesNotContain(2L);
    assertThat(rig.pass().ids()).containsExactly(6L);
  }

  /** A connection whose open transaction has inserted a row. */
  Connection begin(long id, String day) throws SQLException {
    Connection connection = ((SqlDatabase) events.database()).connect();
    connection.setAutoCommit(false);
    Queries.execute(connection, "INSERT INTO t (id, at) VALUES (%d, '%s')".formatted(id, day));
    return connection;
  }

  @Test
  void aKeylessTableTakesASnapshotAndNeedsAKeyForACursor() {
    events.execute(
        "DROP TABLE t",
        "CREATE TABLE t (id int, at date)",
        "INSERT INTO t VALUES (1, '2024-03-10'), (2, '2024-03-11'), (3, '2024-03-12')");
    assertThat(rig.problems()).contains("it has no key", "primary.key");
    rig.set("primary.key", "id").set("interval.end", "2024-03-11");
    assertThat(rig.start().pass().ids()).containsExactlyInAnyOrder(1L, 2L);
    assertThat(rig.pass().ids()).containsExactly(2L);
    assertThat(rig.set("chunk.column", "at").problems()).contains("move a row between chunks");

    rig.set("chunk.column", null).set("primary.key", null).set("sync.mode", "snapshot");
    assertThat(rig.problems()).isEmpty();
    assertThat(rig.start().pass().ids()).containsExactlyInAnyOrder(1L, 2L);
  }

  @Test
  void aDuplicateOfAKeyThatNoIndexProvesStopsThePassesUntilItIsGone() {
    events.execute(
        "DROP TABLE t",
        "CREATE TABLE t (id int, at date)",
        "INSERT INTO t VALUES (1, '2024-03-10'), (2, '2024-03-11')");
    assertThat(rig.set("primary.key", "id").start().pass().ids()).hasSize(2);

    events.execute("INSERT INTO t VALUES (1, '2024-03-12')");
    assertThat(rig.until(Message.SetAside.class).reason()).contains("same key (id)");

    events.execute("UPDATE t SET id = 3 WHERE at = '2024-03-12'");
    assertThat(rig.pass().ids()).containsExactlyInAnyOrder(2L, 3L);
  }

  @Test
  void aTextCursorIsQuotedAndComparedInItsCollation() {
    events.put("t", 1, 0, "a");
    events.put("t", 2, 0, "b''?");
    rig.set("incremental.key", "note").start().pass();
    events.put("t", 3, 0, "c");
    assertThat(rig.pass().ids()).containsExactlyInAnyOrder(2L, 3L);
  }
}
