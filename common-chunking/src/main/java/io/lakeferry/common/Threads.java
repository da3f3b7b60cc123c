package io.lakeferry.common;

import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Thread pools for tasks. */
public final class Threads {
  private Threads() {}

  /** Daemon threads that keep the plugin's class loader, through which libraries find classes. */
  public static ExecutorService pool(String name, int size) {
    AtomicInteger count = new AtomicInteger();
    return Executors.newFixedThreadPool(
        size,
        work -> {
          Thread thread = new Thread(work, "lakeferry-" + name + "-" + count.incrementAndGet());
          thread.setDaemon(true);
          thread.setContextClassLoader(Threads.class.getClassLoader());
          return thread;
        });
  }

  /** Waits for a pool that was shut down, and returns whether its threads have ended. */
  public static boolean awaitEnd(ExecutorService pool, Duration patience) {
    try {
      return pool.awaitTermination(patience.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
