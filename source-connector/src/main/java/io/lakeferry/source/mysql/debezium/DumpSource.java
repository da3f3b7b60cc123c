package io.lakeferry.source.mysql.debezium;

import io.lakeferry.source.debezium.Engine;
import io.lakeferry.source.debezium.EngineSource;
import io.lakeferry.source.debezium.SeededOffsets;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Properties;
import org.apache.kafka.connect.source.SourceRecord;

/** Feeds the engine from a binlog connection. */
record DumpSource(String prefix, RawClient client) implements EngineSource {
  @Override
  public Properties properties(String run) {
    Properties properties = new Properties();
    properties.put("name", prefix + "-" + run);
    properties.put(Engine.RUN, run);
    properties.put("connector.class", EngineConnector.class.getName());
    properties.put("offset.storage", SeededOffsets.NAME);
    properties.put("record.processing.threads", "1");
    properties.put("errors.max.retries", "0");
    return properties;
  }

  @Override
  public Collection<ByteBuffer> unwrap(SourceRecord record) {
    return ((EngineTask.Batch) record.value()).events();
  }

  @Override
  public void abort() {
    client.abort();
  }
}
