package io.lakeferry.sink;

import io.lakeferry.common.config.Choice;
import io.lakeferry.common.config.Settings;
import java.time.Duration;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Range;

/** How one table is compacted and cleaned. */
public record UpkeepSettings(
    Compaction compaction, int deltaCommits, RetentionPolicy retention, long eraseWithinMs) {
  public static final String COMPACTION_MODE = "compaction.mode";
  public static final String COMPACTION_DELTA_COMMITS = "compaction.delta.commits";
  public static final String RETENTION_COMMITS = "retention.commits";
  public static final String RETENTION_MS = "retention.ms";
  public static final String ERASE_WITHIN_MS = "erase.within.ms";
  static final Set<String> PER_TABLE =
      Set.of(
          COMPACTION_MODE,
          COMPACTION_DELTA_COMMITS,
          RETENTION_COMMITS,
          RETENTION_MS,
          ERASE_WITHIN_MS);
  private static final long LONGEST_IDLE_MS = Duration.ofMinutes(1).toMillis();
  private static final long SHORTEST_IDLE_MS = 250;

  /** When files are compacted. */
  public enum Compaction {
    INLINE,
    ASYNC,
    OFF
  }

  static ConfigDef addTo(ConfigDef definition) {
    return definition
        .define(
            COMPACTION_MODE,
            ConfigDef.Type.STRING,
            "async",
            Choice.of("inline", "async", "off"),
            Importance.LOW,
            "Whether files are compacted between commits, beside them, or never.")
        .define(
            COMPACTION_DELTA_COMMITS,
            ConfigDef.Type.INT,
            10,
            Range.atLeast(1),
            Importance.LOW,
            "The commits between two looks for files to compact.")
        .define(
            RETENTION_COMMITS,
            ConfigDef.Type.INT,
            10,
            Range.between(1, 1_000_000),
            Importance.LOW,
            "How many of the newest versions stay readable, however old they are.")
        .define(
            RETENTION_MS,
            ConfigDef.Type.LONG,
            Duration.ofDays(1).toMillis(),
            Range.atLeast(0),
            Importance.LOW,
            "How long a version stays readable, however many follow it.")
        .define(
            ERASE_WITHIN_MS,
            ConfigDef.Type.LONG,
            Duration.ofDays(7).toMillis(),
            Range.atLeast(0),
            Importance.LOW,
            "The time within which files that hold deleted or overwritten rows are written again without them.");
  }

  static UpkeepSettings of(Settings table) {
    return new UpkeepSettings(
        Compaction.valueOf(table.string(COMPACTION_MODE).toUpperCase(Locale.ROOT)),
        table.integer(COMPACTION_DELTA_COMMITS),
        retention(table),
        table.number(ERASE_WITHIN_MS));
  }

  /** A default gives way to the other settings, and a retention that was asked for does not. */
  private static RetentionPolicy retention(Settings table) {
    long ageMs = table.number(RETENTION_MS);
    boolean capped =
        table.number(SinkSettings.COMMIT_INTERVAL_MS) < RetentionPolicy.FREQUENT_COMMITS_MS
            && !table.isGiven(RETENTION_COMMITS)
            && !table.isGiven(RETENTION_MS);
    boolean deadlineWins = table.isGiven(ERASE_WITHIN_MS) || !table.isGiven(RETENTION_COMMITS);
    // Erasing begins at half its time. That leaves a quarter for the rewrite, and a quarter for the
    // version that the rewrite replaces.
    long maxAgeMs = ageMs + Math.min(Long.MAX_VALUE - ageMs, table.number(ERASE_WITHIN_MS) / 4);
    return new RetentionPolicy(
        table.integer(RETENTION_COMMITS),
        ageMs,
        capped ? OptionalInt.of(RetentionPolicy.DEFAULT_MAX_VERSIONS) : OptionalInt.empty(),
        deadlineWins ? OptionalLong.of(maxAgeMs) : OptionalLong.empty());
  }

  /** The time between looks at an idle table: often enough to meet the deadline for erasing. */
  public long idleIntervalMs() {
    return Math.max(SHORTEST_IDLE_MS, Math.min(LONGEST_IDLE_MS, eraseWithinMs / 4));
  }
}
