package io.lakeferry.it.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.cli.servers.MySqlServer.Flavor;
import io.lakeferry.it.MySqlTestDatabase;
import io.lakeferry.it.SharedMySql;
import io.lakeferry.source.mysql.MySqlDatabase;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What the binlog's rows and statements become. */
@ParameterizedClass
@EnumSource(Flavor.class)
class BinlogIT {
  private final Flavor flavor;
  private final MySqlTestDatabase db;

  BinlogIT(Flavor flavor) {
    this.flavor = flavor;
    db = SharedMySql.newDatabase(flavor);
  }

  @AfterEach
  void close() {
    db.close();
  }

  @Test
  void followsRowsAndDdlAcrossRestartsAndRotation() {
    BinlogFixture log =
        new BinlogFixture(
            db, "a VARCHAR(9) CHARSET latin1, d DECIMAL(12,3), j JSON, w TIME(2), e DATETIME(6)");
    assertThat(
            log.after(
                "INSERT t VALUES (1, 'é€', -12.5, '{\"a\": [1, 2.5]}', '-00:00:01.25', '1970-01-02')"))
        .containsExactly("[1, é€, -12.500, {\"a\": [1, 2.5]}, -1250000, 86400000000]");
    assertThat(
            log.after(
                "FLUSH BINARY LOGS",
                "ALTER TABLE t DROP d, DROP j, DROP w, DROP e, ADD b BIGINT AFTER id, ADD INDEX (a)"))
        .isEmpty();
    assertThat(
            log.after(
                "UPDATE t SET id = 2, b = 7",
                "DELETE FROM t",
                "TRUNCATE t",
                "ALTER TABLE t ADD c INT DEFAULT 5",
                "INSERT t (id) VALUES (3)",
                "ALTER TABLE t RENAME COLUMN c TO x",
                "INSERT t (id) VALUES (4)",
                "RENAME TABLE t TO u"))
        .containsExactly(
            "[2, 7, é€]",
            "-[2, 7, é€]",
            "Truncated",
            "BACKFILLED",
            "[3, null, null, 5]",
            "REWRITTEN",
            "Unreadable",
            "REPLACED",
            "REPLACED");
  }

  @Test
  void xaCountsFromItsCommitAndPartialLoggingIsLoud() {
    BinlogFixture log = new BinlogFixture(db, "a INT");
    assertThat(
            log.after(
                "XA START 'no'",
                "INSERT t VALUES (1, 1)",
                "XA END 'no'",
                "XA PREPARE 'no'",
                "XA ROLLBACK 'no'",
                "XA START 'one'",
                "INSERT t VALUES (5, 5)",
                "XA END 'one'",
                "XA COMMIT 'one' ONE PHASE",
                "XA START 'y s', 'Branch', 7",
                "INSERT t VALUES (2, 2)",
                "XA END 'y s', 'Branch', 7",
                "XA PREPARE 'y s', 'Branch', 7"))
        .containsExactly("[5, 5]");
    assertThat(log.after("FLUSH BINARY LOGS", "INSERT t VALUES (6, 6)")).containsExactly("[6, 6]");
    assertThat(
            log.after(
                "XA COMMIT 'y s', 'Branch', 7",
                "SET binlog_row_image = MINIMAL",
                "UPDATE t SET a = 3",
                "SET binlog_format = STATEMENT",
                "DELETE FROM t"))
        .containsExactly("[2, 2]", "Unreadable", "REWRITTEN");
  }

  @Test
  void rowsThatCannotBeHadAskForAReload() {
    BinlogFixture log = new BinlogFixture(db, "a LONGTEXT");
    db.execute("XA START 'old'", "INSERT t VALUES (1, '')", "XA END 'old'", "XA PREPARE 'old'");
    log.startOver();
    assertThat(log.after("XA COMMIT 'old'")).containsExactly("Unreadable");
    assertThat(
            log.after(
                "XA START 'large'",
                "INSERT t VALUES (2, REPEAT('x', 34000000))",
                "XA END 'large'",
                "XA PREPARE 'large'",
                "XA COMMIT 'large'",
                "INSERT t VALUES (3, 'next')"))
        .containsExactly("Unreadable", "[3, next]");
    assertThat(
            log.after(
                "BEGIN",
                "INSERT t VALUES (4, 'kept')",
                "SAVEPOINT s",
                "INSERT t VALUES (5, 'undone')",
                "ROLLBACK TO s",
                "COMMIT"))
        .containsExactly("[4, kept]");
  }

  @Test
  void aLabelThatTheCatalogCannotSpellIsNeverGuessed() {
    BinlogFixture log = new BinlogFixture(db, "a ENUM('x', '😀')");
    assertThat(log.after("INSERT t VALUES (1, 1)", "INSERT t VALUES (2, 2)"))
        .containsExactly("[1, x]", "Unreadable");
  }

  @Test
  void compressedChangesAreMirroredOnce() {
    BinlogFixture log = new BinlogFixture(db, "a TEXT");
    String compression =
        flavor == Flavor.MYSQL
            ? "SET binlog_transaction_compression = "
            : "SET GLOBAL log_bin_compress = ";
    String text = "x".repeat(2000);
    try {
      assertThat(
              log.after(
                  compression + "ON",
                  "ALTER TABLE t ADD b INT COMMENT '" + "c".repeat(500) + "'",
                  "BEGIN",
                  "INSERT t VALUES (1, '" + text + "', 1)",
                  "UPDATE t SET b = 2",
                  "DELETE FROM t",
                  "COMMIT"))
          .containsExactly("[1, " + text + ", 1]", "[1, " + text + ", 2]", "-[1, " + text + ", 2]");
    } finally {
      db.execute(compression + "OFF");
    }
    assertThat(log.after("INSERT t VALUES (2, '', 0)")).containsExactly("[2, , 0]");
  }

  @Test
  void validationRefusesABinlogWithoutWholeRows() {
    BinlogFixture log = new BinlogFixture(db, "a INT");
    assertRefused(log, "binlog_format", "MIXED", "ROW");
    assertRefused(log, "binlog_row_image", "MINIMAL", "FULL");
    if (flavor == Flavor.MYSQL) {
      assertRefused(log, "binlog_row_value_options", "PARTIAL_JSON", "");
      assertThat(
              log.after(
                  "ALTER TABLE t ADD j JSON",
                  "SET binlog_row_value_options = PARTIAL_JSON",
                  "INSERT t VALUES (1, 1, JSON_ARRAY(1, REPEAT('x', 99)))",
                  "UPDATE t SET j = JSON_REPLACE(j, '$[0]', 2)"))
          .hasSize(2)
          .endsWith("Unreadable");
    }
  }

  private void assertRefused(BinlogFixture log, String variable, String wrong, String right) {
    String fix = "SET GLOBAL %s = '%s'".formatted(variable, right);
    db.execute("SET GLOBAL %s = '%s'".formatted(variable, wrong));
    try (MySqlDatabase source = log.source()) {
      assertThat(source.validate()).singleElement().asString().contains(wrong, fix);
    } finally {
      db.execute(fix);
    }
  }
}
