package io.lakeferry.it.envelope;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakeferry.it.Pipeline;
import io.lakeferry.it.Topic;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.storage.Converter;

/** A converter, as connectors are told of it and as a consumer in the test's own JVM uses it. */
record Wire(String converter, Map<String, String> settings, ClassLoader loader) {
  static final Wire JSON =
      new Wire(
          JsonConverter.class.getName(),
          Map.of("schemas.enable", "true"),
          Wire.class.getClassLoader());

  /** A record of a table's topic. A tombstone has no value, and a truncate no key. */
  record Event(Struct key, Struct value, Headers headers) {
    String op() {
      return value == null ? "tombstone" : value.getString("op");
    }

    String header(String name) {
      Header header = headers.lastHeader(name);
      return header == null ? null : new String(header.value(), UTF_8);
    }
  }

  /** As in a worker, the jars see nothing of the class path but Kafka and the logger. */
  static Wire of(String converter, Map<String, String> settings, List<Path> jars)
      throws IOException {
    List<URL> urls = new ArrayList<>();
    for (Path jar : jars) {
      urls.add(jar.toUri().toURL());
    }
    ClassLoader worker =
        new ClassLoader(ClassLoader.getPlatformClassLoader()) {
          @Override
          protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (name.startsWith("org.apache.kafka.") || name.startsWith("org.slf4j.")) {
              return Wire.class.getClassLoader().loadClass(name);
            }
            throw new ClassNotFoundException(name);
          }
        };
    return new Wire(converter, settings, new URLClassLoader(urls.toArray(URL[]::new), worker));
  }

  /** Gives a connector's settings for its keys and values. */
  void configure(BiConsumer<String, String> connector) {
    for (String side : List.of("key.converter", "value.converter")) {
      connector.accept(side, converter);
      settings.forEach((name, value) -> connector.accept(side + "." + name, value));
    }
  }

  /** Everything so far in the topic of a table, given as {@code schema.table}. */
  List<Event> events(Pipeline pipeline, String table) {
    Topic topic = new Topic(pipeline.cluster().broker(), pipeline.prefix() + "." + table);
    List<ConsumerRecord<byte[], byte[]>> records = topic.records();
    Thread thread = Thread.currentThread();
    ClassLoader own = thread.getContextClassLoader();
    thread.setContextClassLoader(loader);
    try {
      Converter keys = open(true);
      Converter values = open(false);
      return records.stream()
          .map(
              sent ->
                  new Event(
                      (Struct) keys.toConnectData(sent.topic(), sent.headers(), sent.key()).value(),
                      (Struct)
                          values.toConnectData(sent.topic(), sent.headers(), sent.value()).value(),
                      sent.headers()))
          .toList();
    } finally {
      thread.setContextClassLoader(own);
    }
  }

  private Converter open(boolean forKeys) {
    try {
      Converter opened =
          loader.loadClass(converter).asSubclass(Converter.class).getConstructor().newInstance();
      opened.configure(settings, forKeys);
      return opened;
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException("Cannot make a " + converter, e);
    }
  }
}
