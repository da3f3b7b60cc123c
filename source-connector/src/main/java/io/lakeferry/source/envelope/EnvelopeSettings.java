package io.lakeferry.source.envelope;

import io.lakeferry.common.config.Choice;
import io.lakeferry.common.config.Problem;
import io.lakeferry.common.config.Settings;
import io.lakeferry.source.column.ColumnSettings;
import io.lakeferry.source.pass.PassSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Range;

/** The settings of {@code record.format}. */
public record EnvelopeSettings(Settings settings) {
  public static final String RECORD_FORMAT = "record.format";
  public static final String TOMBSTONES = "envelope.tombstones";
  public static final String TRUNCATES = "envelope.truncates";
  public static final String ERROR_GRACE_MS = "envelope.error.grace.ms";

  /** Adds these settings to a source's. */
  public static ConfigDef define(ConfigDef definition) {
    return definition
        .define(
            RECORD_FORMAT,
            ConfigDef.Type.STRING,
            "pages",
            Choice.of("pages", "debezium"),
            Importance.MEDIUM,
            "Pages for Lakeferry's sinks, or one Debezium change event for each row, for any consumer. A change reloads every table.")
        .define(
            TOMBSTONES,
            ConfigDef.Type.BOOLEAN,
            true,
            Importance.LOW,
            "With record.format=debezium, whether a record with no value follows each delete.")
        .define(
            TRUNCATES,
            ConfigDef.Type.STRING,
            "auto",
            Choice.of("auto", "send", "skip"),
            Importance.LOW,
            "With record.format=debezium, whether a truncate is sent, or only logged. A compacted topic cannot take one, so auto skips them if topic.creation asks for compaction.")
        .define(
            ERROR_GRACE_MS,
            ConfigDef.Type.LONG,
            15_000L,
            Range.atLeast(0),
            Importance.LOW,
            "With record.format=debezium, how long a table may be set aside before the task fails.");
  }

  /** Whether rows are sent as envelopes, and not as pages. */
  public boolean enabled() {
    return settings.string(RECORD_FORMAT).equals("debezium");
  }

  boolean tombstones() {
    return settings.bool(TOMBSTONES);
  }

  boolean truncates() {
    String choice = settings.string(TRUNCATES);
    return choice.equals("send") || (choice.equals("auto") && !compacts());
  }

  private boolean compacts() {
    return settings.withPrefix("topic.creation.").entrySet().stream()
        .anyMatch(e -> e.getKey().endsWith(".cleanup.policy") && e.getValue().contains("compact"));
  }

  public long errorGraceMs() {
    return settings.number(ERROR_GRACE_MS);
  }

  /** The settings that do not go with the chosen format. */
  public List<Problem> problems() {
    List<Problem> problems = new ArrayList<>();
    settings
        .withPrefix("")
        .forEach(
            (key, text) -> {
              if (!text.isBlank()) {
                conflict(key, text.strip().toLowerCase(Locale.ROOT))
                    .map(
                        why ->
                            "%s=%s %s."
                                .formatted(key, key.startsWith("staging.") ? "..." : text, why))
                    .ifPresent(message -> problems.add(new Problem(key, message)));
              }
            });
    return problems;
  }

  private Optional<String> conflict(String key, String value) {
    if (!enabled()) {
      return Optional.of("has no effect on pages. Remove it, or set record.format=debezium")
          .filter(why -> List.of(TOMBSTONES, TRUNCATES, ERROR_GRACE_MS).contains(key));
    }
    if (key.equals(TRUNCATES) && value.equals("send") && compacts()) {
      return Optional.of("cannot work on compacted topics, as a truncate has no key. Remove it");
    }
    boolean forPages =
        key.startsWith("staging.")
            || (key.equals(PassSettings.SYNC_MODE) && !value.equals("cdc"))
            || (key.equals(ColumnSettings.NORMALIZE_WORKERS) && !value.equals("1"))
            || (key.endsWith(ColumnSettings.NESTING) && !value.equals("0"));
    return Optional.of("works only with pages. Remove it, or set record.format=pages")
        .filter(why -> forPages);
  }
}
