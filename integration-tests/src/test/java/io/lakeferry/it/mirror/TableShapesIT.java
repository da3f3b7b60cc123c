package io.lakeferry.it.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.it.Pipeline;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TableShapesIT {
  private final Pipeline pipeline = Pipeline.create().source("chunk.size.rows", 200);

  @AfterEach
  void close() {
    pipeline.close();
  }

  @Test
  void anEmptyTableAppearsAndThenTakesRows() {
    pipeline.execute("CREATE TABLE t (id int PRIMARY KEY, note text)");
    pipeline.start().awaitLakeEqualsSource("t");

    pipeline.execute("INSERT INTO t VALUES (1, 'first'), (2, NULL)");
    pipeline.awaitLakeEqualsSource("t");
  }

  @Test
  void aTableThatWasNeverAnalysedLoadsWholeUnderEachStrategy() {
    List<String> strategies = List.of("ctid", "numeric_range", "next_query");
    for (String strategy : strategies) {
      pipeline.execute(
          "CREATE TABLE %s (id int PRIMARY KEY, n int) WITH (autovacuum_enabled = false)"
              .formatted(strategy),
          "INSERT INTO %s SELECT i, i * 3 FROM generate_series(1, 5000) i".formatted(strategy));
      pipeline.source("tables.public." + strategy + ".chunk.strategy", strategy);
      assertThat(
              pipeline
                  .database()
                  .queryLong("SELECT reltuples::int FROM pg_class WHERE relname = ?", strategy))
          .isNegative();
    }
    pipeline.start();

    strategies.forEach(pipeline::awaitLakeEqualsSource);
  }

  @Test
  void aPartitionedTableIsOneLakeTable() {
    pipeline.execute(
        "CREATE TABLE t (id int, region text, n int, PRIMARY KEY (id, region)) PARTITION BY LIST (region)",
        "CREATE TABLE t_east PARTITION OF t FOR VALUES IN ('east')",
        "CREATE TABLE t_west PARTITION OF t FOR VALUES IN ('west')",
        "INSERT INTO t SELECT i, (ARRAY['east', 'west'])[1 + i % 2], i FROM generate_series(1, 2000) i");
    pipeline.start().awaitLakeEqualsSource("t");

    pipeline.execute(
        "INSERT INTO t VALUES (3001, 'east', 0), (3002, 'west', 0)",
        "UPDATE t SET region = 'west' WHERE id = 2",
        "UPDATE t_west SET n = -1 WHERE id = 3",
        "DELETE FROM t WHERE id BETWEEN 10 AND 20");
    pipeline.awaitLakeEqualsSource("t");
    assertThat(pipeline.lake().find("public", "t_east")).isEmpty();
  }

  @Test
  void namesThatNeedQuotingAreKept() {
    String table = "\"Sales Dept\".\"Order \"\"Lines\"\"; é\"";
    pipeline.execute(
        "CREATE SCHEMA \"Sales Dept\"",
        "CREATE TABLE "
            + table
            + " (\"Line No\" int PRIMARY KEY, \"select\" text, \"it's 100%?\" int)",
        "INSERT INTO " + table + " SELECT i, 'v' || i, i FROM generate_series(1, 1000) i");
    pipeline.source("table.include.list", "Sales Dept\\..*").start();
    pipeline.awaitLakeEqualsSource("Sales Dept", "Order \"Lines\"; é");

    pipeline.execute(
        "INSERT INTO " + table + " VALUES (0, 'new', NULL)",
        "UPDATE " + table + " SET \"select\" = 'changed' WHERE \"Line No\" = 5",
        "DELETE FROM " + table + " WHERE \"Line No\" = 6");
    pipeline.awaitLakeEqualsSource("Sales Dept", "Order \"Lines\"; é");
  }
}
