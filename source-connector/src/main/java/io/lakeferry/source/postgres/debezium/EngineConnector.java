package io.lakeferry.source.postgres.debezium;

import io.debezium.connector.postgresql.PostgresConnector;
import io.lakeferry.source.debezium.Engine;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.connect.connector.Task;

/** Gives the embedded engine {@link EngineTask}. It is of no use as a connector on a worker. */
public final class EngineConnector extends PostgresConnector {
  @Override
  public Class<? extends Task> taskClass() {
    return EngineTask.class;
  }

  /** The task picks its PostgreSQL services by the connector's class name. */
  @Override
  public void start(Map<String, String> config) {
    Map<String, String> asStock = new HashMap<>(config);
    asStock.put("connector.class", PostgresConnector.class.getName());
    super.start(asStock);
  }

  /** Lakeferry has checked the settings, and the engine's check would connect once more. */
  @Override
  public Config validate(Map<String, String> config) {
    Engine.of(config.get(Engine.RUN));
    return new Config(List.of());
  }
}
