package io.lakeferry.source.envelope;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.common.config.SettingsSpec;
import io.lakeferry.source.SourceDefinition;
import io.lakeferry.source.postgres.PostgresSourceConnector;
import io.lakeferry.source.settings.SourceSettings;
import io.lakeferry.source.validation.RecordFormatRules;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EnvelopeSettingsTest {
  private static final String COMPACT = "topic.creation.default.cleanup.policy";
  private static final SettingsSpec SPEC =
      new SettingsSpec(
          SettingsSpec.Side.SOURCE, SourceDefinition.of(), SourceDefinition.PER_TABLE, List.of());

  /** For envelopes, with more settings as names and values in turn. */
  static SourceSettings settings(String... more) {
    return new SourceSettings(SPEC.parse(config(more)));
  }

  private static Map<String, String> config(String... more) {
    Map<String, String> config =
        new HashMap<>(Map.of("topic.prefix", "shop", "record.format", "debezium"));
    for (int i = 0; i < more.length; i += 2) {
      config.put(more[i], more[i + 1]);
    }
    return config;
  }

  /** The port is the test's own, and is never asked, since these are found first. */
  @ParameterizedTest
  @CsvSource({
    "debezium, sync.mode, snapshot, only with pages",
    "debezium, staging.bucket, file:///staged, only with pages",
    "debezium, normalize.workers, 2, only with pages",
    "debezium, value.converter, ByteArrayConverter, only with pages",
    "debezium, tables.public.t.max.table.nesting, 1, only with pages",
    "debezium, errors.tolerance, all, would drop",
    "pages, envelope.tombstones, false, no effect on pages",
    "pages, topic.creation.default.cleanup.policy, compact, compact pages away",
    "pages, transforms, route, could drop"
  })
  void aSettingThatCannotWorkWithTheFormatIsRefused(
      String format, String key, String value, String why) throws IOException {
    Map<String, String> config = config("record.format", format, key, value);
    config.putAll(Map.of("database.user", "u", "database.dbname", "d", "table.include.list", ".*"));
    try (ServerSocket own = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      config.put("database.hostname", own.getInetAddress().getHostAddress());
      config.put("database.port", Integer.toString(own.getLocalPort()));

      assertThat(new PostgresSourceConnector().validate(config).configValues())
          .flatMap(ConfigValue::errorMessages)
          .singleElement()
          .asString()
          .contains(key, why);
    }
  }

  @Test
  void envelopesTakeTransformsCompactionAndAnyProfile() {
    SourceSettings settings =
        settings("transforms", "route", COMPACT, "compact", "profile", "faster");

    assertThat(new RecordFormatRules(settings.envelopes()).problems()).isEmpty();
  }

  @Test
  void aCompactedTopicGetsNoTruncate() {
    assertThat(settings().envelopes().truncates()).isTrue();
    assertThat(settings(COMPACT, "delete,compact").envelopes().truncates()).isFalse();
    assertThat(
            new RecordFormatRules(
                    settings(COMPACT, "compact", "envelope.truncates", "send").envelopes())
                .problems())
        .singleElement()
        .asString()
        .contains("has no key");
  }
}
