package io.lakeferry.source;

import io.lakeferry.common.Threads;
import io.lakeferry.source.database.Database;
import io.lakeferry.source.load.ChunkAssignment;
import io.lakeferry.source.load.RecordDelivery;
import io.lakeferry.source.stall.StallMonitor;
import io.lakeferry.source.stall.TrackedWait;
import io.lakeferry.source.task.TaskContext;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Drives a task's work on threads of its own, so that Connect's poll never waits for the database.
 */
final class SourceThreads implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SourceThreads.class);
  private static final long CHECK_EVERY_MS = 1000;
  private static final long MEASURE_MS = 2000;
  private static final long PAUSE_NANOS = Duration.ofMillis(10).toNanos();

  /** Connect gives all the tasks that it stops five seconds together. */
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(3);

  /** The driver has this long to release the log, before its connections are closed under it. */
  private static final Duration RELEASE_TIMEOUT = Duration.ofMillis(750);

  private final Database database;
  private final ExecutorService driver;
  private final ExecutorService control;
  private final ExecutorService readers;
  private final ScheduledExecutorService watching;
  private final Executor watchedControl;
  private final StallMonitor monitor;
  private volatile boolean stopping;
  private volatile boolean finishing;
  private volatile @Nullable Throwable failure;

  @SuppressWarnings("FutureReturnValueIgnored") // A check reports its own failure.
  SourceThreads(
      TaskContext context, RecordDelivery delivery, ChunkAssignment share, String connector) {
    String name = context.settings().topicPrefix() + "-" + share.task();
    this.database = context.database();
    this.driver = Threads.pool(name + "-driver", 1);
    this.control = Threads.pool(name + "-control", 1);
    this.readers = Threads.pool(name + "-reader", share.ownReaders());
    TrackedWait call = context.stalls().ofTask();
    this.watchedControl =
        job ->
            control.execute(
                () ->
                    call.during(
                        "A query that all tables wait for",
                        () -> {
                          job.run();
                          return true;
                        }));
    // The second thread is for the monitor's question to the database.
    this.watching =
        Executors.newScheduledThreadPool(
            2, Threads.factory(connector + "-" + share.task() + "-monitor"));
    this.monitor =
        new StallMonitor(
            context.stalls(),
            connector,
            share.task(),
            context.clock(),
            () -> database.chunks().blockers(),
            watching);
    watching.scheduleWithFixedDelay(
        () -> checkProgress(context), CHECK_EVERY_MS, CHECK_EVERY_MS, TimeUnit.MILLISECONDS);
    driver.execute(() -> drive(context, delivery, share));
    if (share.leads() && context.settings().passes().followsLog()) {
      measureLater(context);
    }
  }

  StallMonitor monitor() {
    return monitor;
  }

  private void checkProgress(TaskContext context) {
    try {
      context.metrics().sends().check();
      monitor.check();
    } catch (RuntimeException e) {
      // An exception would end the checks for good.
      LOG.warn("Cannot check whether the task advances", e);
    }
  }

  /** Not the driver's job, which stands still while Kafka does: just when the log piles up. */
  private void measureLater(TaskContext context) {
    long delay = Math.max(MEASURE_MS, context.settings().heartbeatIntervalMs());
    CompletableFuture.delayedExecutor(delay, TimeUnit.MILLISECONDS, watchedControl)
        .execute(
            () -> {
              context.metrics().measure(database.log());
              measureLater(context);
            });
  }

  private void drive(TaskContext context, RecordDelivery delivery, ChunkAssignment share) {
    TrackedWait call = context.stalls().ofTask();
    try (SourceLoop work =
        call.during(
            "The reading of the stored offsets",
            () -> new SourceLoop(context, delivery, share, watchedControl, readers))) {
      while (!stopping) {
        if (!call.during("A call on the task's main thread", work::step)) {
          LockSupport.parkNanos(PAUSE_NANOS);
        }
      }
      finishing = true;
      work.finish();
      finishing = false;
      // An interrupt that was meant for the finish must not cut the closing short.
      boolean unused = Thread.interrupted();
    } catch (RuntimeException | Error e) {
      failure = e;
    }
  }

  /** Throws what ended the work, if anything has. */
  void checkAlive() {
    Throwable cause = failure;
    if (cause != null) {
      throw new ConnectException(Objects.toString(cause.getMessage(), cause.toString()), cause);
    }
  }

  @Override
  public void close() {
    stopping = true;
    watching.shutdownNow();
    control.shutdownNow();
    readers.shutdownNow();
    driver.shutdown();
    if (!Threads.awaitEnd(driver, RELEASE_TIMEOUT) && finishing) {
      // It waits for the offset store, which has no timeout.
      driver.shutdownNow();
    }
    database.close();
    if (!Threads.awaitEnd(driver, STOP_TIMEOUT.minus(RELEASE_TIMEOUT))) {
      driver.shutdownNow();
    }
  }
}
