package io.lakeferry.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;

/** How long after its commit a transaction shows in the lake, at 1,000 changes a second. */
record Latency(Figures figures, LakePosition lake, Churn churn) {
  private static final int TRANSACTION = 10;
  private static final long PERIOD_NANOS = Duration.ofMillis(10).toNanos();
  private static final int TRANSACTIONS = 100 * Integer.getInteger("benchmark.latencySeconds", 40);

  private record Commit(long position, long nanoTime) {}

  void measure() throws SQLException {
    // The sink has just been restarted. Its first commit is a figure of its own.
    long first = churn.commit(TRANSACTION * 100);
    await().atMost(Duration.ofMinutes(5)).until(() -> lake.getAsLong() >= first);

    Queue<Commit> unseen = new ConcurrentLinkedQueue<>();
    List<Double> seconds = new ArrayList<>();
    CompletableFuture<Double> writer = CompletableFuture.supplyAsync(() -> write(unseen));
    await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(25))
        .atMost(Duration.ofMinutes(10))
        .until(
            () -> {
              long visible = lake.getAsLong();
              long now = System.nanoTime();
              while (!unseen.isEmpty() && unseen.element().position() <= visible) {
                seconds.add((now - unseen.remove().nanoTime()) / 1e9);
              }
              return writer.isDone() && unseen.isEmpty();
            });
    figures.add("Commit to visible: changes a second", writer.join());
    assertThat(seconds).hasSize(TRANSACTIONS);
    List<Double> later = seconds.stream().skip(TRANSACTIONS / 4).sorted().toList();
    figures.add(
        "Commit to visible: p99 without the first quarter, s", later.get(later.size() * 99 / 100));
    Collections.sort(seconds);
    figures.add("Commit to visible: median, s", seconds.get(TRANSACTIONS / 2));
    figures.add(Target.LATENCY.figure, seconds.get(TRANSACTIONS * 99 / 100));
  }

  /** Returns the rate that it kept. */
  private double write(Queue<Commit> commits) {
    long start = System.nanoTime();
    try {
      for (int i = 0; i < TRANSACTIONS; i++) {
        LockSupport.parkNanos(start + i * PERIOD_NANOS - System.nanoTime());
        commits.add(new Commit(churn.commit(TRANSACTION), System.nanoTime()));
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    return TRANSACTIONS * TRANSACTION * 1e9 / (System.nanoTime() - start);
  }
}
