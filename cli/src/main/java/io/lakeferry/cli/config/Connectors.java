package io.lakeferry.cli.config;

import io.lakeferry.sink.LakeSinkConnector;
import io.lakeferry.source.DatabaseSourceConnector;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import org.apache.kafka.connect.sink.SinkConnector;
import org.apache.kafka.connect.source.SourceConnector;

/** Lakeferry's connectors, found as a worker finds them. */
public final class Connectors {
  private Connectors() {}

  public static List<DatabaseSourceConnector> sources() {
    return find(SourceConnector.class, DatabaseSourceConnector.class);
  }

  public static List<LakeSinkConnector> sinks() {
    return find(SinkConnector.class, LakeSinkConnector.class);
  }

  private static <T> List<T> find(Class<?> service, Class<T> kind) {
    return ServiceLoader.load(service).stream()
        .filter(provider -> kind.isAssignableFrom(provider.type()))
        .map(provider -> kind.cast(provider.get()))
        .toList();
  }

  /** Like a worker, this takes the full name, the simple one, or that without "Connector". */
  public static <T> Optional<T> named(String name, List<T> connectors) {
    return connectors.stream()
        .filter(
            connector ->
                connector.getClass().getName().equals(name)
                    || connector.getClass().getSimpleName().equals(name)
                    || connector.getClass().getSimpleName().equals(name + "Connector"))
        .findFirst();
  }
}
