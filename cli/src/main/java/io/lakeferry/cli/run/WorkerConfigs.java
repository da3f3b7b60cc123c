package io.lakeferry.cli.run;

import io.lakeferry.cli.config.LocalDefaults;
import io.lakeferry.cli.config.PipelineConfig;
import io.lakeferry.common.config.SettingsSpec;
import io.lakeferry.sink.LakeSinkConnector;
import io.lakeferry.sink.settings.SinkSettings;
import io.lakeferry.source.mysql.connection.MySqlSettings;
import io.lakeferry.source.settings.SourceSettings;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigDef;

/**
 * Adapts the user's two configs to the local worker. Connect keeps configs in a topic, and so in
 * the state folder, which is why each secret is replaced by a reference to a temporary file.
 */
final class WorkerConfigs {
  /** What a config that was written for another cluster says about that cluster. */
  private static final Pattern OF_ANOTHER_CLUSTER =
      Pattern.compile(
          "((key|value|header)\\.converter|(producer|consumer|admin)\\.override|topic\\.creation|topics"
              + "|schema\\.history\\.internal|offsets\\.storage|exactly\\.once|transaction\\.boundary"
              + "|config\\.providers|errors|confluent|principal|connector\\.plugin)(\\..+)?");

  private final Path secretsFile;
  private final Map<String, String> secrets = new HashMap<>();
  private final Map<String, String> source;
  private final Map<String, String> sink;
  private final Set<String> overruled = new TreeSet<>();

  WorkerConfigs(
      PipelineConfig config, Map<String, String> brokerClient, Path workDir, Path secretsFile) {
    this.secretsFile = secretsFile;
    String prefix = config.sourceSettings().topicPrefix();

    Map<String, String> ofSource = new HashMap<>(LocalDefaults.SOURCE_ON_ONE_BROKER);
    ofSource.putAll(LocalDefaults.PAGES_AS_BYTES);
    if (config.source().config().containsKey(LocalDefaults.HISTORY_SERVERS)) {
      brokerClient.forEach(
          (key, value) -> {
            if (key.equals("bootstrap.servers")) {
              ofSource.put(LocalDefaults.HISTORY_SERVERS, value);
            } else {
              String reference = refer(value);
              ofSource.put(MySqlSettings.HISTORY_PREFIX + "producer." + key, reference);
              ofSource.put(MySqlSettings.HISTORY_PREFIX + "consumer." + key, reference);
            }
          });
    }
    source = adapt(config.source().config(), config.source().connector().kind().spec(), ofSource);
    source.put("name", prefix + "-source");
    if (config.sourceSettings().passes().followsLog()) {
      // An idle source shows how far it has read the log only with a heartbeat.
      source.putIfAbsent(SourceSettings.HEARTBEAT_INTERVAL_MS, "2000");
    }

    Map<String, String> ofSink = new HashMap<>(LocalDefaults.SINK_ON_ONE_BROKER);
    ofSink.putAll(LocalDefaults.PAGES_AS_BYTES);
    ofSink.put("topics.regex", LocalDefaults.pageTopics(prefix));
    // A new group need not wait for a killed run's consumer. The progress is in the lake.
    ofSink.put("consumer.override.group.id", prefix + "-" + UUID.randomUUID());
    PipelineConfig.Part<LakeSinkConnector> lake = config.sink().orElseThrow();
    sink = adapt(lake.config(), lake.connector().format().spec(), ofSink);
    sink.put("name", prefix + "-sink");
    sink.putIfAbsent(SinkSettings.WORK_DIR, workDir.toString());
  }

  private Map<String, String> adapt(
      Map<String, String> given, SettingsSpec spec, Map<String, String> fixed) {
    Map<String, String> adapted = new TreeMap<>(fixed);
    given.forEach(
        (key, value) -> {
          if (!fixed.containsKey(key) && !OF_ANOTHER_CLUSTER.matcher(key).matches()) {
            adapted.put(key, mayBeSecret(spec, key) ? refer(value) : value);
          } else if (!value.equals(fixed.get(key)) && !value.equals(LocalDefaults.NO_BROKER)) {
            overruled.add(key);
          }
        });
    return adapted;
  }

  /** Only Lakeferry's own settings are known to be harmless. */
  private static boolean mayBeSecret(SettingsSpec spec, String key) {
    ConfigDef.ConfigKey defined = spec.definition().configKeys().get(key);
    return defined != null
        ? defined.type == ConfigDef.Type.PASSWORD
        : !key.matches("connector\\.class|tasks\\.max|name|tables\\..+");
  }

  private String refer(String secret) {
    String name = "secret" + secrets.size();
    secrets.put(name, secret);
    return "${file:%s:%s}".formatted(secretsFile, name);
  }

  Map<String, String> source() {
    return source;
  }

  Map<String, String> sink() {
    return sink;
  }

  /** What the secrets file has to hold. */
  Map<String, String> secrets() {
    return secrets;
  }

  /** The user's keys that do not apply here. */
  Set<String> overruled() {
    return overruled;
  }
}
