package io.lakeferry.source.mysql.debezium;

import io.lakeferry.common.Version;
import io.lakeferry.source.debezium.Engine;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.source.SourceConnector;

/** Gives the embedded engine {@link EngineTask}. It is of no use as a connector on a worker. */
public final class EngineConnector extends SourceConnector {
  private Map<String, String> config = Map.of();

  @Override
  public String version() {
    return Version.current();
  }

  @Override
  public Class<? extends Task> taskClass() {
    return EngineTask.class;
  }

  @Override
  public void start(Map<String, String> config) {
    this.config = config;
  }

  @Override
  public List<Map<String, String>> taskConfigs(int maxTasks) {
    return List.of(config);
  }

  @Override
  public ConfigDef config() {
    return new ConfigDef();
  }

  @Override
  public Config validate(Map<String, String> config) {
    Engine.of(config.get(Engine.RUN));
    return new Config(List.of());
  }

  @Override
  public void stop() {}
}
