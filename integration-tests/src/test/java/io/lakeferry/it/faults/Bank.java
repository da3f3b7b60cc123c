package io.lakeferry.it.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakeferry.it.Pipeline;
import io.lakeferry.it.Tables.Version;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/**
 * Transfers between accounts. Each also writes the table's fingerprint to a ledger that is not
 * mirrored, so a lake version can be checked against the very state that it claims to be.
 */
final class Bank implements AutoCloseable {
  static final String TABLE = "accounts";
  private static final int ACCOUNTS = 12_000;
  private static final int BUSY_ACCOUNTS = 40;
  private static final long TOTAL = ACCOUNTS * 1000L;

  private final Pipeline pipeline;
  private final Thread teller = new Thread(this::transfer, "teller");
  private final Set<Version> audited = new HashSet<>();
  private long newestAudited;
  private volatile boolean closing;

  Bank(Pipeline pipeline) {
    this.pipeline = pipeline;
    pipeline.execute(
        "CREATE TABLE accounts (id bigint PRIMARY KEY, balance bigint NOT NULL, transfer bigint NOT NULL, owner text)",
        "INSERT INTO accounts SELECT n, 1000, 0, md5(n::text) FROM generate_series(1, "
            + ACCOUNTS
            + ") n",
        "CREATE SCHEMA audit",
        "CREATE TABLE audit.ledger (transfer bigint PRIMARY KEY, fingerprint bigint)",
        "INSERT INTO audit.ledger SELECT 0, sum(id * balance) FROM accounts",
        // The payee's key changes sign, and the payer's row is deleted and inserted again.
        """
        CREATE FUNCTION audit.pay(payer bigint, payee bigint, amount bigint) RETURNS void LANGUAGE plpgsql AS $$
        DECLARE last audit.ledger; source accounts; target accounts;
        BEGIN
          SELECT * INTO last FROM audit.ledger ORDER BY transfer DESC LIMIT 1;
          DELETE FROM accounts WHERE id IN (payer, -payer) RETURNING * INTO source;
          UPDATE accounts SET id = -id, balance = balance + amount, transfer = last.transfer + 1
            WHERE id IN (payee, -payee) RETURNING * INTO target;
          INSERT INTO accounts VALUES (source.id, source.balance - amount, last.transfer + 1, source.owner);
          INSERT INTO audit.ledger VALUES (last.transfer + 1,
            last.fingerprint - source.id * amount + target.id * (2 * target.balance - amount));
        END $$
        """);
    teller.start();
  }

  /**
   * Mostly among a few accounts, whose old files then empty, so that every version stays cheap to
   * read.
   */
  private void transfer() {
    Random random = new Random(1);
    while (!closing) {
      try (Connection connection = pipeline.database().connect();
          PreparedStatement pay = connection.prepareStatement("SELECT audit.pay(?, ?, ?)")) {
        while (!closing) {
          pay.setLong(1, 1 + random.nextInt(BUSY_ACCOUNTS));
          pay.setLong(
              2,
              BUSY_ACCOUNTS
                  + 1
                  + random.nextInt(
                      random.nextInt(200) == 0 ? ACCOUNTS - BUSY_ACCOUNTS : BUSY_ACCOUNTS));
          pay.setLong(3, 1 + random.nextInt(500));
          pay.execute();
          LockSupport.parkNanos(Duration.ofMillis(30).toNanos());
        }
      } catch (SQLException databaseIsRestarting) {
        LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
      }
    }
  }

  long transfers() {
    return pipeline.database().queryLong("SELECT max(transfer) FROM audit.ledger");
  }

  void awaitTransfers(int more) {
    long target = transfers() + more;
    await().atMost(Duration.ofMinutes(2)).until(() -> transfers() >= target);
  }

  /** Waits until the lake has every transfer so far, checking each version on the way. */
  void awaitLake() {
    long target = transfers();
    pipeline.await(
        "transfer " + target + " in the lake", () -> audit() >= target && !audited.isEmpty());
  }

  /** Checks the versions that are new, and returns the newest transfer in the lake. */
  long audit() {
    for (Version version : pipeline.tables().versions(TABLE)) {
      if (audited.add(version)) {
        Sums sums = new Sums();
        pipeline
            .tables()
            .read(
                TABLE,
                version,
                List.of("id", "balance", "transfer"),
                row -> sums.add((long) row.get(0), (long) row.get(1), (long) row.get(2)));
        long fingerprint =
            pipeline
                .database()
                .queryLong(
                    "SELECT fingerprint FROM audit.ledger WHERE transfer = ?", sums.transfer);
        assertThat(List.of(sums.rows, sums.total, sums.fingerprint))
            .as(
                "rows, total and fingerprint of version %s at transfer %d",
                version.id(), sums.transfer)
            .containsExactly((long) ACCOUNTS, TOTAL, fingerprint);
        if (!version.compaction()) {
          assertThat(sums.transfer)
              .as("no version goes back in time")
              .isGreaterThanOrEqualTo(newestAudited);
          newestAudited = sums.transfer;
        }
      }
    }
    return newestAudited;
  }

  int auditedVersions() {
    return audited.size();
  }

  @Override
  public void close() {
    closing = true;
    await().atMost(Duration.ofMinutes(1)).until(() -> !teller.isAlive());
  }

  private static final class Sums {
    private long rows;
    private long total;
    private long fingerprint;
    private long transfer;

    void add(long id, long balance, long lastTransfer) {
      rows++;
      total += balance;
      fingerprint += id * balance;
      transfer = Math.max(transfer, lastTransfer);
    }
  }
}
