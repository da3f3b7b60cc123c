package io.lakeferry.it.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.it.Items;
import io.lakeferry.it.Pipeline;
import io.lakeferry.it.Tables;
import io.lakeferry.it.Throttle;
import io.lakeferry.it.Traffic;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Changes of every kind, on a table that is loaded. */
class ChangesIT {
  /** Stored out of line, so an update that does not touch it leaves it out of the log. */
  private static final String LARGE =
      "(SELECT string_agg(md5(n || '/' || i), '') FROM generate_series(1, 200) i)";

  private final Pipeline pipeline = Pipeline.create();

  @AfterEach
  void close() {
    pipeline.close();
  }

  @Test
  void repeatedKeysKeyChangesAndTruncation() {
    pipeline.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v text)", "INSERT INTO t VALUES (1, 'a'), (5, 'e')");
    pipeline.start().awaitLakeEqualsSource("t");

    pipeline.execute(
        "UPDATE t SET v = 'b' WHERE id = 5",
        "UPDATE t SET v = 'c' WHERE id = 5",
        "UPDATE t SET id = 2 WHERE id = 1");
    pipeline.awaitLakeEqualsSource("t");
    assertThat(pipeline.lake().query("SELECT * FROM public.t ORDER BY id"))
        .containsExactly(List.of("2", "a"), List.of("5", "c"));

    pipeline.execute(
        "INSERT INTO t VALUES (7, 'x'), (8, 'y')", "TRUNCATE t", "INSERT INTO t VALUES (9, 'z')");
    pipeline.awaitLakeEqualsSource("t");
    assertThat(pipeline.loads("t")).isOne();
  }

  @Test
  void anIdleTableMakesNoCommitsAndThenTakesTheNextRow() {
    pipeline.execute(
        "CREATE TABLE idle (id int PRIMARY KEY)",
        "CREATE TABLE busy (id serial PRIMARY KEY)",
        "INSERT INTO idle VALUES (1)");
    pipeline.start().awaitLakeEqualsSource("idle");
    try (Traffic traffic =
        new Traffic(pipeline.database(), random -> List.of("INSERT INTO busy DEFAULT VALUES"))) {
      pipeline.await("several intervals", () -> pipeline.lake().snapshots("busy").size() > 4);
    }
    pipeline.execute("INSERT INTO idle VALUES (2)");

    pipeline.awaitLakeEqualsSource("idle");
    assertThat(pipeline.lake().snapshots("idle")).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "ctid"})
  void unchangedLargeValuesFollowTheirRowsDuringTheLoadAndAfterIt(String strategy) {
    int rows = 300;
    pipeline.execute(
        "CREATE TABLE t (id int PRIMARY KEY, n int, large text NOT NULL)",
        "INSERT INTO t SELECT n, n, " + LARGE + " FROM generate_series(1, " + rows + ") n");
    pipeline
        .source("chunk.strategy", strategy)
        .source("chunk.size.rows", 10)
        .source("page.size", 5)
        .source("extract.parallelism", 1);
    try (Traffic traffic =
        new Traffic(
            pipeline.database(),
            random ->
                List.of(
                    "UPDATE t SET n = n + 1 WHERE abs(id) = " + random.nextInt(rows),
                    "UPDATE t SET id = -id WHERE abs(id) = " + random.nextInt(rows)))) {
      try (Throttle throttle = pipeline.throttleSource()) {
        pipeline.start().awaitChunk("t");
        traffic.awaitMore(30);
      }
      pipeline.await("the load and some changes", () -> pipeline.lake().snapshots("t").size() > 2);
    }

    pipeline.awaitLakeEqualsSource("t");
    assertThat(pipeline.loads("t")).isOne();
  }

  @Test
  void aKeylessTableKeepsItsEqualRowsUnderWrites() {
    pipeline.execute(
        "CREATE TABLE t (a int, b text)",
        "ALTER TABLE t REPLICA IDENTITY FULL",
        "INSERT INTO t SELECT n % 20, NULLIF(n % 3, 0) FROM generate_series(1, 3000) n");
    String one = "ctid = (SELECT min(ctid) FROM t WHERE a = %d)";
    try (Traffic traffic =
        new Traffic(
            pipeline.database(),
            random ->
                List.of(
                    "INSERT INTO t VALUES (%d, NULL)".formatted(random.nextInt(20)),
                    "UPDATE t SET b = '1' WHERE " + one.formatted(random.nextInt(20)),
                    "DELETE FROM t WHERE " + one.formatted(random.nextInt(20))))) {
      pipeline
          .start()
          .await("the load and some changes", () -> pipeline.lake().snapshots("t").size() > 2);
    }

    pipeline.awaitLakeEqualsSource("t");
  }

  @Test
  void rowsLargerThanAKafkaRecordArriveByLoadAndByStream() {
    String insert =
        "INSERT INTO t SELECT %d, string_agg(md5(random()::text), '') FROM generate_series(1, 120000)";
    pipeline.execute("CREATE TABLE t (id int PRIMARY KEY, v text)", insert.formatted(1));
    pipeline.start().awaitLakeEqualsSource("t");

    pipeline.execute(insert.formatted(2), "UPDATE t SET id = 3 WHERE id = 1");
    pipeline.awaitLakeEqualsSource("t");
  }

  @Test
  void aTransactionThatIsOpenWhenItsTableJoinsArrives() throws SQLException {
    pipeline.execute("CREATE TABLE t (id int PRIMARY KEY)");
    try (Connection open = pipeline.database().connect()) {
      open.setAutoCommit(false);
      // The slot has to exist first, as creating one waits for open transactions.
      pipeline.execute("CREATE TABLE first (id int PRIMARY KEY)");
      pipeline.source("table.include.list", "public.first").start().awaitLakeEqualsSource("first");
      open.createStatement().execute("INSERT INTO t VALUES (1)");
      pipeline.source("table.include.list", "public.first,public.t").startSource();
      pipeline.await("the load's beginning", () -> pipeline.loads("t") == 1);
      open.commit();
    }

    pipeline.awaitLakeEqualsSource("t");
  }

  @Test
  void transactionsThatCommitInReverseOrderAroundARestartBothArrive() throws SQLException {
    pipeline.execute("CREATE TABLE t (id int PRIMARY KEY)");
    pipeline.start().awaitLakeEqualsSource("t");
    try (Connection first = pipeline.database().connect()) {
      first.setAutoCommit(false);
      first.createStatement().execute("INSERT INTO t VALUES (1)");
      pipeline.execute("INSERT INTO t VALUES (2)");
      pipeline.awaitLakeEqualsSource("t");
      pipeline.connect().stop(pipeline.sourceName());
      first.commit();
      pipeline.connect().resume(pipeline.sourceName());
    }

    pipeline.awaitLakeEqualsSource("t");
    assertThat(pipeline.loads("t")).isOne();
  }

  @Test
  void theSinkCompactsBesideItsCommitsAndErasesOnceTheTableIsIdle() {
    int rows = 2000;
    Items.create(pipeline.database(), "id", rows);
    pipeline
        .sink("loader.file.size", 500)
        .sink("compaction.delta.commits", 2)
        .sink("retention.ms", 60_000)
        .sink("erase.within.ms", 4000)
        .start();
    try (Traffic traffic = Items.churn(pipeline.database(), rows)) {
      pipeline.await(
          "compactions",
          () ->
              pipeline.lake().versions("items").stream().filter(Tables.Version::compaction).count()
                  > 3);
    }
    pipeline.execute("UPDATE items SET price = 0 WHERE id % 100 = 0");
    pipeline.awaitLakeEqualsSource("items");

    pipeline.await(
        "the erasing",
        () ->
            pipeline
                .lake()
                .table("items")
                .currentSnapshot()
                .summary()
                .get("total-delete-files")
                .equals("0"));
    pipeline.awaitLakeEqualsSource("items");
  }

  @Test
  void anotherEnginesCompactionAndExpiryBetweenUpdatesLeaveOneRow() {
    pipeline.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v int)",
        "INSERT INTO t SELECT n, 0 FROM generate_series(1, 50) n");
    pipeline.start().awaitLakeEqualsSource("t");
    pipeline.execute("UPDATE t SET v = 1 WHERE id = 1");
    pipeline.awaitLakeEqualsSource("t");

    pipeline
        .lake()
        .query(
            "CALL system.rewrite_data_files(table => 'public.t', options => map('rewrite-all', 'true'))");
    pipeline.lake().table("t").expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    assertThat(pipeline.lake().snapshots("t"))
        .singleElement()
        .matches(snapshot -> snapshot.operation().equals("replace"));
    pipeline.execute("UPDATE t SET v = 2 WHERE id = 1");

    pipeline.awaitLakeEqualsSource("t");
  }
}
