package io.lakeferry.source.postgres.debezium;

import io.lakeferry.source.debezium.Engine;
import io.lakeferry.source.debezium.EngineSource;
import io.lakeferry.source.postgres.PostgresSettings;
import io.lakeferry.source.postgres.stream.HeldSlot;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.connect.source.SourceRecord;

/** Feeds the engine from a replication slot. */
record SlotSource(PostgresSettings settings, HeldSlot slot) implements EngineSource {

  static HeldSlot slotOf(Engine engine) {
    return ((SlotSource) engine.source()).slot();
  }

  @Override
  public Properties properties(String run) {
    return EngineSettings.properties(settings, run);
  }

  /** With lsn_proc too, the engine would first search the log for a row to resume at. */
  @Override
  public Map<String, Object> seed() {
    return Map.of("lsn", slot.startLsn(), "lsn_commit", slot.startLsn());
  }

  @Override
  public Collection<ByteBuffer> unwrap(SourceRecord record) {
    return RawDecoder.unwrap(record);
  }

  @Override
  public void abort() {
    slot.abort();
  }

  @Override
  public void awaitRelease(Duration patience) throws InterruptedException {
    slot.awaitRelease(patience);
  }
}
