package io.lakeferry.source.debezium;

import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.lakeferry.common.Threads;
import io.lakeferry.source.database.Inbox;
import io.lakeferry.source.database.UnavailableException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of the embedded engine, which fills an inbox until it fails or is closed. */
public final class Engine implements AutoCloseable {
  /** The engine makes its parts by class name, so they find their run through this setting. */
  public static final String RUN = "lakeferry.run";

  private static final Logger LOG = LoggerFactory.getLogger(Engine.class);

  /** Well within the 5 seconds that Connect gives a task to stop. */
  private static final Duration CLOSE_PATIENCE = Duration.ofSeconds(2);

  private static final AtomicLong RUN_COUNT = new AtomicLong();
  private static final Map<String, Engine> RUNS = new ConcurrentHashMap<>();

  private final String run = Long.toString(RUN_COUNT.incrementAndGet());
  private final EngineSource source;
  private final Inbox inbox;
  private final ExecutorService threads = Threads.pool("debezium", 2);
  private final CountDownLatch startedOrEnded = new CountDownLatch(1);
  private final CountDownLatch ended = new CountDownLatch(1);
  private final AtomicBoolean closed = new AtomicBoolean();
  private volatile @Nullable DebeziumEngine<?> embedded;

  public Engine(EngineSource source, Inbox inbox) {
    this.source = source;
    this.inbox = inbox;
    Properties properties = source.properties(run);
    threads.execute(() -> runToEnd(properties));
  }

  public static Engine of(@Nullable String run) {
    Engine engine = run == null ? null : RUNS.get(run);
    if (engine == null) {
      throw new ConnectException(
          "This class is a part of a Lakeferry source. Set connector.class to"
              + " io.lakeferry.source.postgres.PostgresSourceConnector or"
              + " io.lakeferry.source.mysql.MySqlSourceConnector.");
    }
    return engine;
  }

  public EngineSource source() {
    return source;
  }

  public Inbox inbox() {
    return inbox;
  }

  /** Keeps a start that outlasts {@link #close} from connecting. */
  public void checkOpen() {
    if (closed.get()) {
      throw new UnavailableException("The change stream was closed while it started.");
    }
  }

  /** The engine is built here too, as it finds its builder through the thread's class loader. */
  private void runToEnd(Properties properties) {
    RUNS.put(run, this);
    try {
      DebeziumEngine<?> built = build(properties);
      embedded = built;
      built.run();
    } catch (RuntimeException | Error e) {
      inbox.fail(e);
    } finally {
      inbox.fail(new UnavailableException("Debezium's engine has stopped."));
      RUNS.remove(run);
      ended.countDown();
      startedOrEnded.countDown();
    }
  }

  private DebeziumEngine<?> build(Properties properties) {
    return DebeziumEngine.create(Connect.class)
        .using(properties)
        .using(Engine.class.getClassLoader())
        .using(
            new DebeziumEngine.ConnectorCallback() {
              @Override
              public void pollingStarted() {
                startedOrEnded.countDown();
              }
            })
        .using(
            (boolean success, String message, @Nullable Throwable error) -> {
              if (error != null) {
                inbox.fail(error);
              }
            })
        // No record is marked as processed: Connect's offset store alone holds the position.
        .notifying((records, committer) -> deliver(records))
        .build();
  }

  private void deliver(List<ChangeEvent<SourceRecord, SourceRecord>> records) {
    records.forEach(event -> inbox.addAll(source.unwrap(event.value())));
  }

  /** A stop that takes too long goes on in the background, without its connection. */
  @Override
  public void close() {
    if (closed.getAndSet(true)) {
      return;
    }
    threads.execute(this::stop);
    threads.shutdown();
    if (!Threads.awaitEnd(threads, CLOSE_PATIENCE)) {
      source.abort();
    }
  }

  private void stop() {
    try {
      // The engine refuses to close while it starts.
      startedOrEnded.await();
      closeEmbedded();
      ended.await();
      source.abort();
      source.awaitRelease(CLOSE_PATIENCE);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (RuntimeException e) {
      LOG.debug("Could not see whether the database has let go of the stream", e);
    }
  }

  private void closeEmbedded() {
    DebeziumEngine<?> running = embedded;
    try {
      if (running != null) {
        running.close();
      }
    } catch (IOException | IllegalStateException e) {
      LOG.debug("The engine is already stopping", e);
    }
  }
}
