package io.lakeferry.it.life;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.it.Pipeline;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each case has a table of its own in one running pipeline. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SchemaChangeIT {
  private static final String PLAIN =
      "CREATE TABLE %s (id int PRIMARY KEY, n int NOT NULL, price numeric(6,2), tags text[])";
  private static final String PARTITIONED =
      PLAIN
          + " PARTITION BY RANGE (id); CREATE TABLE parts.%1$s_a PARTITION OF %1$s FOR VALUES FROM (0) TO (3);"
          + " CREATE TABLE parts.%1$s_b PARTITION OF %1$s FOR VALUES FROM (3) TO (100)";
  private static final String KEYLESS =
      PLAIN.replace("PRIMARY KEY", "") + "; ALTER TABLE %1$s REPLICA IDENTITY FULL";

  private Pipeline pipeline;

  /** The name, the table, the change, and how many loads the table has had afterwards. */
  static Stream<Arguments> cases() {
    return Stream.of(
        Arguments.of(
            "added",
            PLAIN,
            "ALTER TABLE %s ADD note text; UPDATE %1$s SET note = 'x' WHERE id = 1",
            1),
        Arguments.of("added_idle", PLAIN, "ALTER TABLE %s ADD note text", 1),
        Arguments.of(
            "added_within",
            PLAIN,
            "UPDATE %s SET n = 7 WHERE id = 2; ALTER TABLE %1$s ADD note text; UPDATE %1$s SET note = 'x' WHERE id < 3",
            1),
        Arguments.of(
            "defaulted",
            PLAIN,
            "ALTER TABLE %s ADD five int DEFAULT 5; INSERT INTO %1$s VALUES (9, 9)",
            2),
        Arguments.of(
            "dropped", PLAIN, "ALTER TABLE %s DROP tags; INSERT INTO %1$s VALUES (9, 9)", 1),
        Arguments.of("dropped_idle", PLAIN, "ALTER TABLE %s DROP tags", 1),
        Arguments.of(
            "dropped_within", PLAIN, "UPDATE %s SET tags = '{b}'; ALTER TABLE %1$s DROP tags", 1),
        Arguments.of("kept", PLAIN, "ALTER TABLE %s DROP tags; INSERT INTO %1$s VALUES (9, 9)", 1),
        Arguments.of(
            "readded", PLAIN, "ALTER TABLE %s DROP tags; ALTER TABLE %1$s ADD tags text[]", 2),
        Arguments.of(
            "widened",
            PLAIN,
            "ALTER TABLE %s ALTER price TYPE numeric(20,2); UPDATE %1$s SET price = 1e15 WHERE id = 1",
            1),
        Arguments.of("scaled", PLAIN, "ALTER TABLE %s ALTER n TYPE bigint USING n * 100", 2),
        Arguments.of(
            "nullable",
            PLAIN,
            "ALTER TABLE %s ALTER n DROP NOT NULL; UPDATE %1$s SET n = NULL WHERE id = 1",
            1),
        Arguments.of(
            "renamed",
            PLAIN,
            "ALTER TABLE %s RENAME n TO m; UPDATE %1$s SET m = 0 WHERE id = 1",
            2),
        Arguments.of(
            "retyped",
            PLAIN,
            "UPDATE %s SET n = 7; ALTER TABLE %1$s ALTER n TYPE text USING 'no. ' || n",
            2),
        Arguments.of("recomputed", PLAIN, "ALTER TABLE %s ALTER n TYPE int USING n * 2", 2),
        Arguments.of(
            "rekeyed",
            PLAIN,
            "ALTER TABLE %s DROP CONSTRAINT %1$s_pkey, ADD PRIMARY KEY (id, n); INSERT INTO %1$s VALUES (1, 99)",
            2),
        Arguments.of(
            "vacuumed", PLAIN, "CLUSTER %s USING %1$s_pkey; DELETE FROM %1$s WHERE id = 1", 1),
        Arguments.of(
            "replaced",
            PLAIN,
            "DROP TABLE %s; CREATE TABLE %1$s (id text PRIMARY KEY); INSERT INTO %1$s VALUES ('a')",
            2),
        Arguments.of(
            "keyless_added",
            KEYLESS,
            "ALTER TABLE %s ADD note text; DELETE FROM %1$s WHERE id = 1",
            2),
        Arguments.of(
            "part_created",
            PARTITIONED,
            "CREATE TABLE parts.%s_c PARTITION OF %1$s FOR VALUES FROM (100) TO (200); COMMIT; INSERT INTO %1$s VALUES (150, 1)",
            1),
        Arguments.of(
            "part_attached",
            PARTITIONED,
            "CREATE TABLE parts.%s_c (LIKE %1$s); INSERT INTO parts.%1$s_c VALUES (150, 1); ALTER TABLE %1$s ATTACH PARTITION parts.%1$s_c FOR VALUES FROM (100) TO (200)",
            2),
        Arguments.of("part_truncated", PARTITIONED, "TRUNCATE parts.%s_a", 2),
        Arguments.of("part_dropped", PARTITIONED, "DROP TABLE parts.%s_a", 2),
        Arguments.of(
            "part_detached", PARTITIONED, "ALTER TABLE %s DETACH PARTITION parts.%1$s_a", 2),
        Arguments.of("part_moved", PARTITIONED, "UPDATE %s SET id = 50 WHERE id = 1", 1));
  }

  @BeforeAll
  void loadAndThenChangeEveryTable() {
    pipeline = Pipeline.create().sink("tables.public.kept.dropped.columns", "keep");
    pipeline.execute("CREATE SCHEMA parts");
    List<Object[]> cases = cases().map(Arguments::get).toList();
    for (Object[] each : cases) {
      pipeline.execute(
          ((String) each[1]).formatted(each[0]),
          "INSERT INTO %s SELECT n, n, n / 4.0, '{a,NULL}' FROM generate_series(1, 5) n"
              .formatted(each[0]));
    }
    pipeline.start();
    cases.forEach(
        each ->
            pipeline.await(
                "the load of " + each[0],
                () -> !pipeline.lake().snapshots((String) each[0]).isEmpty()));
    cases.forEach(each -> pipeline.execute(((String) each[2]).formatted(each[0])));
  }

  @AfterAll
  void close() {
    pipeline.close();
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("cases")
  void theLakeFollowsWithAReloadOnlyWhereItNeedsOne(
      String table, String create, String change, int loads) {
    pipeline.awaitLakeEqualsSource(table);

    assertThat(pipeline.loads(table)).isEqualTo(loads);
  }

  @Test
  void aDroppedColumnGoesUnlessItIsKeptAndARenamedOneGoes() {
    for (String table : List.of("dropped", "dropped_idle", "dropped_within")) {
      pipeline.await(
          "tags to leave " + table,
          () -> pipeline.lake().table(table).schema().findField("tags") == null);
    }
    pipeline.awaitLakeEqualsSource("kept");
    pipeline.awaitLakeEqualsSource("renamed");

    assertThat(pipeline.lake().query("SELECT id FROM public.kept WHERE tags IS NULL"))
        .containsExactly(List.of("9"));
    assertThat(pipeline.lake().table("renamed").schema().findField("n")).isNull();
  }

  @Test
  void aTableCreatedLaterIsMirroredWithoutItsGeneratedColumn() {
    pipeline.execute(
        "CREATE TABLE later (id int PRIMARY KEY, twice int GENERATED ALWAYS AS (id * 2) STORED, n int); INSERT INTO later (id, n) VALUES (1, 10)");
    pipeline.await("the load", () -> !pipeline.lake().snapshots("later").isEmpty());
    pipeline.execute("INSERT INTO later (id, n) VALUES (2, 20)");

    pipeline.await("the change", () -> pipeline.lake().snapshots("later").size() == 2);
    assertThat(pipeline.lake().query("SELECT * FROM public.later ORDER BY id"))
        .containsExactly(List.of("1", "10"), List.of("2", "20"));
  }
}
