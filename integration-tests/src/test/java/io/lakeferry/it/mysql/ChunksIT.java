package io.lakeferry.it.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakeferry.common.batch.RowWriter;
import io.lakeferry.common.chunk.ChunkPlan;
import io.lakeferry.common.model.LogPosition;
import io.lakeferry.common.model.TableId;
import io.lakeferry.source.database.ShapeChangedException;
import io.lakeferry.source.database.TableShape;
import io.lakeferry.source.database.UnavailableException;
import io.lakeferry.source.mysql.connection.MySqlQuoting;
import io.lakeferry.testkit.MySqlServer.Flavor;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Plans cover every row once, and reads are gentle and exact. */
class ChunksIT {
  private static final int ROWS = 400;
  private static final String LETTER =
      "ELT(1 + FLOOR(RAND(%d) * 14), 'a', 'B', 'b', 'é', 'Z', ' ', '''', '\\\\', '?', '\\t', '\\0', 'ß', '_', 'ss')";
  private static final String WORD =
      "CONCAT(%s, %s, %s)"
          .formatted(LETTER.formatted(1), LETTER.formatted(22), LETTER.formatted(333));

  /** A type, an expression for its values in terms of n, and its odd values. */
  private static final List<List<String>> KEYS =
      List.of(
          List.of("int", "n * 2 - 300"),
          List.of("bigint unsigned", "18446744073709551615 - n * 3", "0"),
          List.of("decimal(50,20) zerofill", "100000000000000000000 + n / 1000"),
          List.of("float", "n / 7 - 20", "3.4e38", "1e-40"),
          List.of("double", "n / 7e0", "1.7976931348623157e308", "-1.7976931348623157e308"),
          List.of("bit(64)", "18446744073709551615 - n", "0"),
          List.of("year", "1900 + n % 250", "0"),
          List.of("varchar(9)", WORD, "''", "'😀'"),
          List.of("varchar(9) COLLATE utf8mb4_bin", WORD),
          List.of("char(5) COLLATE latin1_german2_ci", WORD),
          List.of("varchar(9) CHARACTER SET utf16", WORD),
          List.of("binary(16)", "UNHEX(MD5(n))", "''"),
          List.of("varbinary(9)", WORD),
          List.of(
              "datetime(6)", "'0022-01-01' + INTERVAL n * 1000000007 MICROSECOND", "'0000-00-00'"),
          List.of("timestamp(3)", "'2021-10-31' + INTERVAL n MINUTE"),
          List.of("time(2)", "SEC_TO_TIME(n * 5000.25 - 1000000)"),
          List.of("enum('z','3','1','a''b','m','k')", "1 + n % 6", "'no such label'"));

  static Stream<Arguments> keys() {
    return Stream.concat(
        Stream.of(Flavor.values())
            .flatMap(flavor -> KEYS.stream().map(key -> Arguments.of(flavor, key))),
        Stream.of(
            Arguments.of(
                Flavor.MARIADB,
                List.of("uuid", "CONCAT(LEFT(MD5(n), 12), '1000', '8', RIGHT(MD5(n), 15))"))));
  }

  @ParameterizedTest
  @MethodSource("keys")
  void everyRowIsInExactlyOneChunk(Flavor flavor, List<String> key) {
    try (LoadFixture source = new LoadFixture(flavor)) {
      // The column is the key, its first or second part, or a chunk.column with repeats and NULLs.
      // Each server takes two of these.
      List<String> roles =
          (KEYS.indexOf(key) % 2 == 0) == (flavor == Flavor.MYSQL)
              ? List.of("`k``?`", "n")
              : List.of("`k``?`, n", "tenant, `k``?`");
      List<String> statements = new ArrayList<>(List.of("SET sql_mode = ''", numbers(ROWS)));
      for (String role : roles) {
        String table = MySqlQuoting.quote("by {" + role + "}");
        statements.add(
            "CREATE TABLE %s (n int NOT NULL, tenant int, `k``?` %s %s NULL, PRIMARY KEY (%s), KEY (`k``?`))"
                .formatted(table, key.get(0), role.equals("n") ? "" : "NOT", role));
        statements.add(
            "INSERT IGNORE INTO %s SELECT n, n %% 3, %s FROM numbers".formatted(table, key.get(1)));
        List<String> odd = new ArrayList<>(key.subList(2, key.size()));
        if (role.equals("n")) {
          odd.add("NULL");
        }
        for (int i = 0; i < odd.size(); i++) {
          statements.add(
              "INSERT IGNORE INTO %s SELECT n + %s, n %% 3, %s FROM numbers WHERE n < 70"
                  .formatted(table, 1000 * (i + 1), odd.get(i)));
        }
      }
      source.sql.execute(statements.toArray(String[]::new));
      source.set("tables." + source.id("by {n}") + ".chunk.column", "k`?");
      for (String role : roles) {
        source.set(
            "tables." + source.id("by {" + role + "}") + ".chunk.size.rows",
            2
                + source.sql.queryLong(
                        "SELECT COUNT(*) FROM " + MySqlQuoting.quote("by {" + role + "}"))
                    / 6);
      }
      boolean numeric = key.get(0).matches("(int|bigint|decimal|float|double).*");
      for (String strategy :
          numeric ? List.of("auto", "next_query", "numeric_range") : List.of("auto")) {
        source.set("chunk.strategy", strategy);
        for (String role : roles) {
          TableId table = source.id("by {" + role + "}");
          ChunkPlan plan = source.plan(table);
          assertThat(plan.size()).as("%s", plan).isBetween(2, 12);
          assertThat(
                  source.readAll(table, plan).stream()
                      .flatMap(List::stream)
                      .map(row -> row.get(0).toString())
                      .sorted())
              .as("%s by %s", table, plan)
              .isEqualTo(
                  source.sql.queryStrings("SELECT n FROM " + MySqlQuoting.quote(table)).stream()
                      .sorted()
                      .toList());
        }
      }
    }
  }

  private static String numbers(int count) {
    return "CREATE TABLE numbers (n int PRIMARY KEY) WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < "
        + count
        + ") SELECT n FROM s";
  }

  @ParameterizedTest
  @EnumSource
  void autoWalksSparseKeysAndDividesDenseOnes(Flavor flavor) {
    try (LoadFixture source = new LoadFixture(flavor)) {
      source.sql.execute(
          numbers(ROWS),
          "CREATE TABLE t (id bigint PRIMARY KEY)",
          "INSERT INTO t VALUES (1), (2), (1000000000000000)",
          "CREATE TABLE stale (id int PRIMARY KEY) STATS_AUTO_RECALC = 0",
          "ANALYZE TABLE stale",
          "CREATE TABLE bare (id int PRIMARY KEY)");
      source.set("chunk.size.rows", 1);
      ChunkPlan sparse = source.plan(source.id("t"));
      assertThat(sparse.strategy()).isEqualTo("next_query");
      assertThat(source.readAll(source.id("t"), sparse))
          .hasSize(3)
          .allMatch(chunk -> chunk.size() == 1);
      assertThat(source.load("bare")).isEmpty();

      source.sql.execute("INSERT INTO stale SELECT n FROM numbers");
      source.set("chunk.size.rows", 100);
      ChunkPlan dense = source.plan(source.id("stale"));
      assertThat(dense.strategy()).isEqualTo("numeric_range");
      assertThat(source.readAll(source.id("stale"), dense))
          .hasSize(4)
          .allMatch(chunk -> chunk.size() == 100);
    }
  }

  @ParameterizedTest
  @EnumSource
  void eachReaderGetsEightChunksWhateverTheEstimateAndRowsAreStreamed(Flavor flavor) {
    try (LoadFixture source = new LoadFixture(flavor)) {
      TableId table = source.id("t");
      source.sql.execute(
          "SET sql_log_bin = 0",
          numbers(ROWS),
          "CREATE TABLE t (id int PRIMARY KEY, v mediumtext) STATS_AUTO_RECALC = 0",
          "INSERT INTO t SELECT n, REPEAT('x', 100000) FROM numbers");
      source.set("extract.parallelism", 1);
      source.set("chunk.count.factor", 8);
      // The stored bytes stay those of the empty table.
      for (long estimate : List.of(0L, (long) ROWS, 50_000_000L)) {
        source.sql.execute(
            "SET sql_log_bin = 0",
            "FLUSH TABLE t",
            "UPDATE mysql.innodb_table_stats SET n_rows = %d WHERE database_name = DATABASE()"
                .formatted(estimate),
            "FLUSH TABLE t");
        assertThat(source.readAll(table, source.plan(table)))
            .map(List::size)
            .as("with %d rows estimated", estimate)
            .hasSize(8)
            .containsOnly(ROWS / 8);
      }

      // No socket holds 40 MB, so a server that is done at the first row has filled the heap.
      String sending =
          "SELECT COUNT(*) FROM information_schema.PROCESSLIST WHERE INFO LIKE 'SELECT `id`, `v` FROM %'";
      List<Long> atFirstRow = new ArrayList<>();
      TableShape shape = source.shape(table);
      RowWriter watching =
          LoadFixture.writer(
              shape,
              row -> {
                if (atFirstRow.isEmpty()) {
                  atFirstRow.add(source.sql.queryLong(sending));
                }
              });
      source.database().chunks().read(table, shape, ChunkPlan.whole("whole"), 0, watching);
      assertThat(atFirstRow).containsExactly(1L);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aChunkReadsOnlyItsRangeOfTheIndex(Flavor flavor) {
    try (LoadFixture source = new LoadFixture(flavor)) {
      source.sql.execute(
          numbers(900),
          "CREATE TABLE t (e enum('z','a'), s varchar(32) CHARACTER SET latin1, n int, v int, PRIMARY KEY (e, s, n))",
          "INSERT INTO t SELECT 1 + a.n % 2, MD5(a.n), b.n, 0 FROM numbers a, numbers b WHERE b.n <= 10");
      source.set("chunk.size.rows", 455);
      TableId table = source.id("t");
      ChunkPlan plan = source.plan(table);
      TableShape shape = source.shape(table);
      String reads =
          "SHOW GLOBAL STATUS WHERE Variable_name IN ('Handler_read_next', 'Handler_read_rnd_next')";
      LongSupplier rowsRead =
          () ->
              source.sql.query(reads).stream()
                  .mapToLong(row -> Long.parseLong(row.get(1).toString()))
                  .sum();
      for (int chunk : List.of(4, 9, 15)) {
        long before = rowsRead.getAsLong();
        assertThat(source.read(table, shape, plan, chunk)).hasSize(450);
        assertThat(rowsRead.getAsLong() - before).isLessThan(2500);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aReadNoticesChangedColumns(Flavor flavor) {
    try (LoadFixture source = new LoadFixture(flavor)) {
      TableId table = source.id("t");
      source.sql.execute(
          "CREATE TABLE t (id varchar(9) PRIMARY KEY, a int, b int NOT NULL, c int)");
      for (String change :
          List.of(
              "ALTER TABLE t MODIFY id varchar(9) COLLATE utf8mb4_bin",
              "ALTER TABLE t MODIFY a bigint",
              "ALTER TABLE t MODIFY b int NULL",
              "ALTER TABLE t DROP c",
              "DROP TABLE t")) {
        TableShape shape = source.shape(table);
        ChunkPlan plan = source.plan(table);
        source.sql.execute(change);
        assertThatThrownBy(() -> source.read(table, shape, plan, 0), change)
            .isInstanceOf(ShapeChangedException.class);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aKeylessTableIsCutAfterItsOpenWritersAndIsNotLockedWhileItIsRead(Flavor flavor)
      throws SQLException {
    try (LoadFixture source = new LoadFixture(flavor);
        Connection writer = source.sql.connect();
        Statement statement = writer.createStatement()) {
      TableId table = source.id("t");
      source.sql.execute("CREATE TABLE t (n int)", "INSERT INTO t VALUES (1), (1)");
      TableShape shape = source.shape(table);
      ChunkPlan plan = source.plan(table);
      statement.execute("BEGIN");
      statement.execute("INSERT INTO t VALUES (2)");
      assertThatThrownBy(() -> source.read(table, shape, plan, 0))
          .isInstanceOf(UnavailableException.class);
      statement.execute("COMMIT");

      LogPosition before = source.database().log().mark();
      List<Object> read = new ArrayList<>();
      LogPosition cut =
          source
              .database()
              .chunks()
              .read(
                  table,
                  shape,
                  plan,
                  0,
                  LoadFixture.writer(
                      shape,
                      row -> {
                        read.add(row.get(0));
                        source.sql.execute("INSERT INTO t VALUES (3)");
                      }));
      assertThat(read).containsExactly(1, 1, 2);
      assertThat(cut).isGreaterThanOrEqualTo(before).isLessThan(source.database().log().mark());
    }
  }

  @ParameterizedTest
  @EnumSource
  void aValueMayFillSeveralPacketsAndAFailedReadSpoilsNoOther(Flavor flavor) {
    try (LoadFixture source = new LoadFixture(flavor)) {
      TableId table = source.id("t");
      source.sql.execute(
          "CREATE TABLE t (v longblob, id int PRIMARY KEY)",
          "SET sql_log_bin = 0",
          "INSERT INTO t VALUES ('', 1), (REPEAT('x', 17000000), 2), (NULL, 3)");
      TableShape shape = source.shape(table);
      RowWriter stopping =
          LoadFixture.writer(
              shape,
              row -> {
                throw new CancellationException();
              });
      assertThatThrownBy(
              () ->
                  source
                      .database()
                      .chunks()
                      .read(table, shape, ChunkPlan.whole("whole"), 0, stopping))
          .isInstanceOf(CancellationException.class);
      assertThat(source.load("t"))
          .map(row -> row.get(0) instanceof byte[] bytes ? bytes.length : -1)
          .containsExactly(0, 17_000_000, -1);
    }
  }
}
