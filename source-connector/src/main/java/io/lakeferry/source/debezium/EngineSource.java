package io.lakeferry.source.debezium;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.connect.source.SourceRecord;

/** A database's part in one run of the engine. */
public interface EngineSource {
  /** The engine's configuration, which has to hold the run under {@link Engine#RUN}. */
  Properties properties(String run);

  /** The offset that the engine's task finds in its store. */
  default Map<String, Object> seed() {
    return Map.of();
  }

  /** The log's messages that a record carries. */
  Collection<ByteBuffer> unwrap(SourceRecord record);

  /** Cuts the connection, from any thread. */
  void abort();

  /** Waits until another run could connect. */
  default void awaitRelease(Duration patience) throws InterruptedException {}
}
