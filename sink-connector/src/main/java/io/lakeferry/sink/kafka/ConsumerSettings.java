package io.lakeferry.sink.kafka;

import io.lakeferry.common.config.Settings;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Works out the settings of a task's consumer as the worker does. */
public final class ConsumerSettings {
  private static final Logger LOG = LoggerFactory.getLogger(ConsumerSettings.class);

  private ConsumerSettings() {}

  /**
   * The worker's {@code consumer.*} under the connector's overrides. Connect has no API for the
   * worker's settings, so they are read from its private fields. On a runtime that lacks those, the
   * overrides are all that is known.
   */
  public static Map<String, Object> of(SinkTaskContext context, Settings connector) {
    Map<String, Object> settings = new HashMap<>();
    try {
      AbstractConfig worker = (AbstractConfig) field(field(context, "sinkTask"), "workerConfig");
      String servers = CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG;
      settings.put(servers, worker.getList(servers));
      settings.putAll(worker.originalsWithPrefix("consumer."));
    } catch (ReflectiveOperationException | RuntimeException e) {
      LOG.info("This runtime does not show the worker's settings: {}", e.toString());
    }
    settings.putAll(connector.withPrefix("consumer.override."));
    return settings;
  }

  private static Object field(Object owner, String name) throws ReflectiveOperationException {
    Field field = owner.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field.get(owner);
  }
}
