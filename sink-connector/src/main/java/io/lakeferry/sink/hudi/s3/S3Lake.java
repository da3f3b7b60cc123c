package io.lakeferry.sink.hudi.s3;

import io.lakeferry.common.TableException;
import io.lakeferry.common.Threads;
import io.lakeferry.common.config.Problem;
import io.lakeferry.sink.hudi.HudiSettings;
import io.lakeferry.sink.hudi.timeline.Store;
import io.lakeferry.sink.work.WorkDir;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** What the tables below one folder in S3 share. Thread-safe. */
public final class S3Lake implements AutoCloseable {
  private static final int REQUESTS_AT_ONCE = 8;

  private final ObjectStore objects;
  private final Path base;
  private final InstantSource clock;
  private final Optional<WorkDir> workDir;
  private final ScheduledThreadPoolExecutor heartbeats =
      new ScheduledThreadPoolExecutor(1, Threads.factory("s3-claims"));
  private final ExecutorService pool = Threads.pool("s3", REQUESTS_AT_ONCE);
  private volatile boolean fences;

  /** This contacts nothing. Without a work folder, the tables can only be read. */
  public S3Lake(S3Settings settings, Optional<WorkDir> workDir) {
    this(
        new SdkObjects(settings.connection(), S3Paths.bucket(settings.base())),
        settings.base(),
        workDir,
        InstantSource.system());
  }

  public S3Lake(ObjectStore objects, Path base, Optional<WorkDir> workDir, InstantSource clock) {
    this.clock = clock;
    this.objects = objects;
    this.base = base;
    this.workDir = workDir;
    heartbeats.setRemoveOnCancelPolicy(true);
  }

  public Store store(Path root) {
    return new S3Store(this, root);
  }

  /** It writes and deletes two small objects that are no part of any table. */
  public List<Problem> validate() {
    try {
      objects.descendants(S3Paths.prefix(base), 1);
      checkFencing();
      return List.of();
    } catch (TableException e) {
      return List.of(new Problem(HudiSettings.BASE_PATH, String.valueOf(e.getMessage())));
    } catch (IOException e) {
      return List.of(
          new Problem(
              HudiSettings.BASE_PATH,
              "Cannot use %s. Check the bucket, the hudi.hadoop.fs.s3a.* settings, and the rights to list, get, put and delete. %s"
                  .formatted(S3Paths.url(base), e.getMessage())));
    }
  }

  /** Some stores accept a condition and ignore it, which would let two writers win. */
  void checkFencing() throws IOException {
    if (fences) {
      return;
    }
    String key = S3Paths.prefix(base) + ".lakeferry-probe-" + UUID.randomUUID();
    String copy = key + "-copy";
    Optional<String> first = objects.putIf(key, Optional.empty(), new byte[] {1});
    boolean honoured;
    try {
      honoured =
          first.isPresent()
              && objects.putIf(key, Optional.empty(), new byte[] {2}).isEmpty()
              && objects.putIf(key, first, new byte[] {3}).isPresent()
              && objects.putIf(key, first, new byte[] {4}).isEmpty()
              && objects.copy(key, copy);
    } finally {
      objects.delete(key);
      objects.delete(copy);
    }
    if (!honoured) {
      throw new TableException(
          "The store of %s does not honour If-None-Match and If-Match on PUT, so two writers could overwrite each other's commits. Upgrade it, or choose another %s."
              .formatted(S3Paths.url(base), HudiSettings.BASE_PATH));
    }
    fences = true;
  }

  Instant now() {
    return clock.instant();
  }

  ObjectStore objects() {
    return objects;
  }

  WorkDir workDir() {
    return workDir.orElseThrow(() -> new IllegalStateException("This lake is only for reading"));
  }

  Future<?> every(Duration period, Runnable work) {
    return heartbeats.scheduleWithFixedDelay(
        work, period.toMillis(), period.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** Requests about one item. */
  interface Request<T> {
    void send(T item) throws IOException;
  }

  /** Several at a time, in any order. After a failure no more are begun. */
  <T> void forEach(List<T> items, Request<T> request) throws IOException {
    if (items.size() == 1) {
      request.send(items.get(0));
      return;
    }
    Queue<T> waiting = new ConcurrentLinkedQueue<>(items);
    Callable<Boolean> sender =
        () -> {
          try {
            for (T item = waiting.poll(); item != null; item = waiting.poll()) {
              request.send(item);
            }
            return true;
          } finally {
            waiting.clear();
          }
        };
    try {
      int senders = Math.min(items.size(), REQUESTS_AT_ONCE);
      for (Future<Boolean> sent : pool.invokeAll(Collections.nCopies(senders, sender))) {
        sent.get();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while waiting for S3");
    } catch (ExecutionException e) {
      if (e.getCause() instanceof RuntimeException failure) {
        throw failure;
      }
      throw new IOException(e.getMessage(), e);
    }
  }

  @Override
  public void close() {
    heartbeats.shutdownNow();
    pool.shutdown();
    objects.close();
  }
}
