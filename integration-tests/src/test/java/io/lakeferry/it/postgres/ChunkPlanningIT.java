package io.lakeferry.it.postgres;

import static io.lakeferry.it.postgres.SourceFixture.T;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakeferry.common.chunk.ChunkPlan;
import io.lakeferry.source.database.TableShape;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ChunkPlanningIT {
  private static final String TOASTED =
      "UPDATE t SET note = (SELECT string_agg(md5(g::text), '') FROM generate_series(1, 500) g) WHERE id = (SELECT min(id) FROM t)";

  private final SourceFixture source = new SourceFixture();

  @AfterEach
  void close() {
    source.close();
  }

  @Test
  void autoUsesCtidOnlyWhileEveryChangeCarriesTheWholeRow() {
    source.sql.execute(
        "CREATE TABLE t (id bigint PRIMARY KEY, note text)",
        "INSERT INTO t SELECT generate_series(1, 100)");
    assertThat(source.plan(T).strategy()).isEqualTo("ctid");
    source.sql.execute(TOASTED);
    assertThat(source.plan(T).strategy()).isEqualTo("numeric_range");
    source.sql.execute("INSERT INTO t VALUES (1000000)");
    assertThat(source.plan(T).strategy()).isEqualTo("next_query");
    source.sql.execute("ALTER TABLE t REPLICA IDENTITY FULL");
    assertThat(source.plan(T).strategy()).isEqualTo("ctid");
  }

  @Test
  void theNumberOfChunksFollowsTheRowsAndNotTheKeys() {
    source.sql.execute(
        "CREATE TABLE t (id bigint PRIMARY KEY)", "INSERT INTO t VALUES (1), (2), (1e15)");
    source.set("chunk.strategy", "numeric_range");
    assertThat(source.plan(T).size()).isOne();
    ChunkPlan plan = source.set("chunk.size.rows", 1).plan(T);
    assertThat(source.readAll(T, plan)).extracting(List::size).containsExactly(2, 0, 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ctid", "numeric_range", "next_query"})
  void sizesHoldAlthoughStatisticsAreStale(String strategy) {
    source.sql.execute(
        "CREATE TABLE t (id int PRIMARY KEY, note text) WITH (autovacuum_enabled = off)",
        "INSERT INTO t VALUES (0)",
        "ANALYZE t",
        "INSERT INTO t SELECT generate_series(1, 20000), repeat('x', 900)");
    source.set("chunk.strategy", strategy).set("chunk.size.rows", 2000);
    List<List<List<Object>>> chunks = source.readAll(T, source.plan(T));
    assertThat(chunks)
        .hasSizeBetween(9, 12)
        .allSatisfy(rows -> assertThat(rows.size()).isLessThan(2400));
    assertThat(source.set("chunk.size.rows", 0).set("chunk.size.mb", 1).plan(T).size())
        .isBetween(18, 24);
  }

  @Test
  void ctidChunksAreEvenOverUnevenPartitions() {
    source.sql.execute(
        "CREATE TABLE t (id int PRIMARY KEY, note text) PARTITION BY RANGE (id)",
        "CREATE TABLE a PARTITION OF t FOR VALUES FROM (0) TO (1000)",
        "CREATE TABLE b PARTITION OF t FOR VALUES FROM (1000) TO (2000)",
        "CREATE TABLE c PARTITION OF t DEFAULT",
        "INSERT INTO t SELECT generate_series(0, 7999), repeat('x', 200)");
    source.set("chunk.size.rows", 1000);
    assertThat(source.readAll(T, source.plan(T)))
        .hasSize(8)
        .allSatisfy(rows -> assertThat(rows.size()).isBetween(850, 1150));
  }

  @Test
  void aColumnOfEqualValuesEndsTheWalk() {
    source.sql.execute(
        "CREATE TABLE t (id int PRIMARY KEY, note text)",
        "INSERT INTO t SELECT generate_series(1, 500), 'same'");
    source.set("chunk.column", "note").set("chunk.size.rows", 10);
    assertThat(source.readAll(T, source.plan(T))).extracting(List::size).containsExactly(0, 500, 0);
  }

  @ParameterizedTest
  @CsvSource({
    "ctid, id",
    "numeric_range, id",
    "next_query, id",
    "next_query, 'word, id'",
    "next_query, 'mail'"
  })
  void aChunkReadsOnlyItsOwnRows(String strategy, String key) {
    source.sql.execute(
        "CREATE EXTENSION citext",
        "CREATE DOMAIN email AS citext",
        "CREATE TABLE t (id int, word varchar(40), mail email, PRIMARY KEY ("
            + key
            + ")) WITH (autovacuum_enabled = off)",
        "INSERT INTO t SELECT g, md5(g::text), md5(g::text) FROM generate_series(1, 10000) g");
    source.set("chunk.strategy", strategy).set("chunk.size.rows", 2500);
    TableShape shape = source.shape(T);
    ChunkPlan plan = source.plan(T);
    resetStatistics();
    int rows = source.read(T, shape, plan, 0).size() + source.read(T, shape, plan, 2).size();
    source.disconnect();
    await().until(() -> source.sessions("true") == 0);
    // Rows that a scan of a range of blocks returns count as read sequentially.
    await()
        .untilAsserted(
            () ->
                assertThat(
                        source.sql.queryLong(
                            "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_user_tables"))
                    .isBetween((long) rows, rows + 10L));
  }

  private void resetStatistics() {
    // A session reports its counts when it ends.
    source.disconnect();
    await()
        .until(
            () ->
                source.sql.queryLong(
                        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()")
                    == 1);
    source.sql.execute("SELECT pg_stat_reset()");
  }
}
