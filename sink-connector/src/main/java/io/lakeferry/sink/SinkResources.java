package io.lakeferry.sink;

import io.lakeferry.common.Threads;
import io.lakeferry.common.staging.StagingBucket;
import io.lakeferry.sink.input.SinkContext;
import io.lakeferry.sink.input.TaskConsumer;
import io.lakeferry.sink.kafka.AdminBrokerClient;
import io.lakeferry.sink.kafka.WorkerProperties;
import io.lakeferry.sink.lake.Lake;
import io.lakeferry.sink.metrics.SinkMetrics;
import io.lakeferry.sink.settings.SinkSettings;
import io.lakeferry.sink.work.MemoryBudget;
import io.lakeferry.sink.work.Spool;
import io.lakeferry.sink.work.WorkDir;
import io.lakeferry.sink.write.WriterPool;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The resources that a sink task holds from start to stop: its scratch folder, its spool, its lake,
 * its writer threads and its client of the brokers.
 */
final class SinkResources {
  private static final Logger LOG = LoggerFactory.getLogger(SinkResources.class);
  private static final long SPOOL_MEMORY_BYTES = 16L << 20;

  /** Connect gives all the tasks that it stops five seconds together. */
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(3);

  final AdminBrokerClient brokers;
  private final SinkSettings settings;
  private final String connector;
  private final WorkDir workDir;
  private final Spool spool;
  private final Lake lake;
  private final Optional<StagingBucket> staging;
  private final ExecutorService threads;
  private final CompletableFuture<?> connecting;

  SinkResources(LakeFormat format, SinkSettings settings) {
    this.settings = settings;
    this.connector = settings.settings().raw("name").orElse("sink");
    this.brokers =
        new AdminBrokerClient(
            () -> WorkerProperties.ofThisProcess().consumerSettings(settings.settings()));
    this.staging = settings.staging().open();
    this.workDir = new WorkDir(settings.workDir(), settings.workDirMaxBytes());
    this.spool = new Spool(workDir, SPOOL_MEMORY_BYTES, MemoryBudget.worker().spools(), staging);
    this.lake = format.open().apply(settings, workDir);
    this.threads = Threads.pool(connector + "-writer", settings.loadWorkers());
    // This goes on while the consumer joins its group.
    this.connecting = CompletableFuture.runAsync(lake::connect, threads);
  }

  SinkContext context(TaskConsumer consumer, SinkMetrics metrics, int task) {
    metrics.publish(connector, task, workDir);
    WriterPool writers = WriterPool.of(threads, settings.loadWorkers());
    return new SinkContext(
        settings, lake, spool, writers, consumer, InstantSource.system(), metrics);
  }

  /** A commit that is under way is never interrupted, so this may finish in the background. */
  void closeAfter(CompletableFuture<?> cleanUps) {
    CompletableFuture<?> unused =
        CompletableFuture.allOf(cleanUps, connecting)
            .whenComplete(
                (result, failure) -> {
                  try (workDir;
                      spool) {
                    lake.close();
                  } catch (RuntimeException e) {
                    LOG.warn("Cannot close the lake", e);
                  } finally {
                    threads.shutdown();
                    staging.ifPresent(StagingBucket::close);
                  }
                });
    if (!Threads.awaitEnd(threads, STOP_TIMEOUT)) {
      LOG.info("The task has stopped; its last writes are ending in the background");
    }
    brokers.close();
  }
}
