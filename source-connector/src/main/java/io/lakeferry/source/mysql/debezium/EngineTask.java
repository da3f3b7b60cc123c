package io.lakeferry.source.mysql.debezium;

import io.lakeferry.common.Threads;
import io.lakeferry.common.Version;
import io.lakeferry.source.debezium.Engine;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.jspecify.annotations.Nullable;

/**
 * Hands the engine the binlog client's events in batches. Debezium's own task would pass over XA,
 * statements and incidents, and alter values before any converter sees them.
 */
public final class EngineTask extends SourceTask {
  private static final long WAIT_MS = 50;

  /** Bounded by the inbox, against which its events count. */
  private final BlockingQueue<ByteBuffer> events = new LinkedBlockingQueue<>();

  private volatile @Nullable RawClient client;
  private volatile @Nullable Exception failure;

  record Batch(List<ByteBuffer> events) {}

  @Override
  public String version() {
    return Version.current();
  }

  @Override
  public void start(Map<String, String> config) {
    Engine engine = Engine.of(config.get(Engine.RUN));
    engine.checkOpen();
    RawClient started = ((DumpSource) engine.source()).client();
    client = started;
    Threads.factory("binlog")
        .newThread(() -> failure = started.read(engine.inbox(), events::add))
        .start();
  }

  @Override
  public List<SourceRecord> poll() throws InterruptedException {
    Exception ended = failure;
    ByteBuffer first = events.poll(WAIT_MS, TimeUnit.MILLISECONDS);
    if (first == null) {
      if (ended != null) {
        throw new ConnectException("The binlog connection has ended.", ended);
      }
      return List.of();
    }
    List<ByteBuffer> batch = new ArrayList<>(List.of(first));
    events.drainTo(batch);
    return List.of(new SourceRecord(Map.of(), Map.of(), "binlog", null, new Batch(batch)));
  }

  @Override
  public void stop() {
    RawClient running = client;
    if (running != null) {
      running.abort();
    }
  }
}
