package io.lakeferry.sink.hudi;

import io.lakeferry.common.config.Choice;
import io.lakeferry.common.config.Problem;
import io.lakeferry.common.config.SettingsSpec;
import io.lakeferry.common.model.TableId;
import io.lakeferry.sink.SinkSettings;
import io.lakeferry.sink.lake.LakeName;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Range;

/** The Hudi sink's own settings. */
public record HudiSettings(SinkSettings sink) {
  public static final String BASE_PATH = "hudi.base.path";
  public static final String HADOOP_PREFIX = "hudi.hadoop.";
  public static final String PROPERTIES_PREFIX = "hudi.properties.";
  public static final String COMPACTION_MODE = "compaction.mode";
  public static final String COMPACTION_DELTA_COMMITS = "compaction.delta.commits";
  public static final String RETENTION_COMMITS = "retention.commits";
  public static final String RETENTION_MS = "retention.ms";

  private static final String KEEP_MIN = "hoodie.keep.min.commits";
  private static final String KEEP_MAX = "hoodie.keep.max.commits";
  private static final List<String> ARCHIVING =
      List.of(KEEP_MIN, KEEP_MAX, "hoodie.timeline.compaction.batch.size");

  public static final SettingsSpec SPEC =
      new SettingsSpec(
          SettingsSpec.Side.SINK,
          definition(),
          perTable(),
          List.of(HADOOP_PREFIX, PROPERTIES_PREFIX));

  private static ConfigDef definition() {
    return SinkSettings.definition()
        .define(
            BASE_PATH,
            ConfigDef.Type.STRING,
            ConfigDef.NO_DEFAULT_VALUE,
            TablePaths::checkBase,
            Importance.HIGH,
            "The folder that holds the tables, as an absolute path or a file: URL.")
        .define(
            COMPACTION_MODE,
            ConfigDef.Type.STRING,
            "async",
            Choice.of("inline", "async", "off"),
            Importance.LOW,
            "Whether log files are merged into base files between commits, beside them, or never.")
        .define(
            COMPACTION_DELTA_COMMITS,
            ConfigDef.Type.INT,
            10,
            Range.atLeast(1),
            Importance.LOW,
            "The commits between two compactions of a merge-on-read table.")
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
            "How long a version stays readable, however many follow it.");
  }

  private static Set<String> perTable() {
    Set<String> names = new HashSet<>(SinkSettings.PER_TABLE);
    names.addAll(
        List.of(COMPACTION_MODE, COMPACTION_DELTA_COMMITS, RETENTION_COMMITS, RETENTION_MS));
    return Set.copyOf(names);
  }

  public Path basePath() {
    return TablePaths.base(sink.settings().string(BASE_PATH));
  }

  /** The table's folder. No two names share one, and none leads out of the base path. */
  public Path tablePath(LakeName name) {
    return TablePaths.of(basePath(), name);
  }

  /** One of inline, async and off. */
  public String compactionMode(TableId table) {
    return sink.settings().forTable(table).string(COMPACTION_MODE);
  }

  public int compactionDeltaCommits(TableId table) {
    return sink.settings().forTable(table).integer(COMPACTION_DELTA_COMMITS);
  }

  public int retentionCommits(TableId table) {
    return sink.settings().forTable(table).integer(RETENTION_COMMITS);
  }

  public long retentionMs(TableId table) {
    return sink.settings().forTable(table).number(RETENTION_MS);
  }

  public Map<String, String> hadoopProperties() {
    return sink.settings().withPrefix(HADOOP_PREFIX);
  }

  public Map<String, String> hudiProperties() {
    return sink.settings().withPrefix(PROPERTIES_PREFIX);
  }

  /** The commits that archiving leaves on the timeline at the least. */
  public int keepMinCommits() {
    return Integer.parseInt(hudiProperties().getOrDefault(KEEP_MIN, "20"));
  }

  /** The commits on the timeline above which archiving begins. */
  public int keepMaxCommits() {
    return Integer.parseInt(hudiProperties().getOrDefault(KEEP_MAX, "30"));
  }

  /** What stands in the way of writing with these settings. It changes nothing. */
  public List<Problem> validate() {
    List<Problem> problems = new ArrayList<>();
    checkHudiProperties(problems);
    for (String key : hadoopProperties().keySet()) {
      if (!key.startsWith("io.")) {
        problems.add(
            new Problem(
                HADOOP_PREFIX + key,
                "Tables are on a file system that the sink writes to itself, so only Hadoop's io.* settings apply. Remove it."));
      }
    }
    Path existing = basePath();
    while (!Files.exists(existing, LinkOption.NOFOLLOW_LINKS) && existing.getParent() != null) {
      existing = existing.getParent();
    }
    if (!Files.isDirectory(existing) || !Files.isWritable(existing)) {
      problems.add(
          new Problem(
              BASE_PATH,
              "%s is not a folder that the worker may write to. Grant access, or choose another path."
                  .formatted(existing)));
    }
    return problems;
  }

  private void checkHudiProperties(List<Problem> problems) {
    hudiProperties()
        .forEach(
            (key, value) -> {
              if (!ARCHIVING.contains(key)) {
                problems.add(
                    new Problem(
                        PROPERTIES_PREFIX + key,
                        "The sink decides this itself or has no use for it. Remove it, and see table.type, compaction.* and retention.*. It accepts "
                            + String.join(", ", ARCHIVING)
                            + "."));
              } else if (!value.matches("[2-9]|[1-9][0-9]{1,6}")) {
                problems.add(
                    new Problem(PROPERTIES_PREFIX + key, "Give a whole number of 2 or more."));
              }
            });
    if (problems.isEmpty() && keepMaxCommits() <= keepMinCommits()) {
      problems.add(
          new Problem(
              PROPERTIES_PREFIX + KEEP_MAX,
              "It is %d, and must be above %s, which is %d."
                  .formatted(keepMaxCommits(), KEEP_MIN, keepMinCommits())));
    }
  }
}
