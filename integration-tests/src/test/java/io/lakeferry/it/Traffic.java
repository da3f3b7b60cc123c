package io.lakeferry.it;

import static org.awaitility.Awaitility.await;

import io.lakeferry.it.store.Store;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Runs transactions on a database in the background until it is closed. */
public final class Traffic implements AutoCloseable {
  private static final long PAUSE_NANOS = Duration.ofMillis(20).toNanos();

  private final AtomicLong transactions = new AtomicLong();
  private final CompletableFuture<Void> running = new CompletableFuture<>();
  private volatile boolean closing;

  private interface Writer {
    void run() throws SQLException;
  }

  /** Each call of the function gives the statements of one transaction, from a seeded source. */
  public Traffic(SqlDatabase database, Function<Random, List<String>> transaction) {
    start(
        () -> {
          try (Connection connection = database.connect();
              Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            Random random = new Random(1);
            repeat(
                () -> {
                  for (String sql : transaction.apply(random)) {
                    statement.execute(sql);
                  }
                  connection.commit();
                });
          }
        });
  }

  /** Each call of the function makes the changes of one transaction. */
  public Traffic(Store store, BiConsumer<Store.Session, Random> transaction) {
    start(
        () -> {
          try (Store.Session session = store.open()) {
            Random random = new Random(1);
            repeat(
                () -> {
                  transaction.accept(session, random);
                  session.commit();
                });
          }
        });
  }

  public long transactions() {
    return transactions.get();
  }

  /** Waits until this many more transactions have committed. */
  public void awaitMore(int count) {
    long target = transactions() + count;
    await().atMost(Duration.ofMinutes(2)).until(() -> running.isDone() || transactions() >= target);
  }

  /** Waits for the last transaction, and throws if any failed. */
  @Override
  public void close() {
    closing = true;
    running.join();
  }

  private void start(Writer writer) {
    new Thread(
            () -> {
              try {
                writer.run();
                running.complete(null);
              } catch (SQLException | RuntimeException e) {
                running.completeExceptionally(e);
              }
            },
            "traffic")
        .start();
  }

  private void repeat(Writer transaction) throws SQLException {
    while (!closing) {
      transaction.run();
      transactions.incrementAndGet();
      // Leaves the processor to the servers under test.
      LockSupport.parkNanos(PAUSE_NANOS);
    }
  }
}
