package io.lakeferry.source.settings;

import io.lakeferry.common.chunk.ChunkSizing;
import io.lakeferry.common.config.ChoiceValidator;
import io.lakeferry.common.config.Settings;
import io.lakeferry.common.config.SettingsSpec;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.staging.StagingSettings;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Range;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** The settings that every source has, whatever its database. */
public record SourceSettings(Settings settings) {
  public static final String TOPIC_PREFIX = "topic.prefix";
  public static final String TABLE_ERROR_MODE = "table.error.mode";
  public static final String POLL_INTERVAL_MS = "poll.interval.ms";
  public static final String CATALOG_POLL_INTERVAL_MS = "catalog.poll.interval.ms";
  public static final String HEARTBEAT_INTERVAL_MS = "heartbeat.interval.ms";
  public static final String CHUNK_STRATEGY = "chunk.strategy";
  public static final String CHUNK_COLUMN = "chunk.column";
  public static final String CHUNK_SIZE_ROWS = "chunk.size.rows";
  public static final String CHUNK_SIZE_MB = "chunk.size.mb";
  public static final String CHUNK_COUNT_FACTOR = "chunk.count.factor";
  public static final String EXTRACT_PARALLELISM = "extract.parallelism";
  public static final String PAGE_SIZE = "page.size";
  public static final String PRIMARY_KEY = "primary.key";
  public static final String TYPE_HINTS = "type.hints";
  public static final String FULL_REFRESH = "full.refresh";
  public static final String RELOAD_AUTO_MAX_MB = "reload.auto.max.mb";

  /** Only the SQL sources define it. A table that this user may not read is refused under it. */
  public static final String DATABASE_USER = "database.user";

  /** Adds these settings to a definition, with the chunk strategies besides {@code auto}. */
  public static ConfigDef define(ConfigDef definition, String... strategies) {
    return definition
        .define(
            TOPIC_PREFIX,
            ConfigDef.Type.STRING,
            ConfigDef.NO_DEFAULT_VALUE,
            SourceSettings::checkPrefix,
            Importance.HIGH,
            "The first part of every topic name. Pages go to <prefix>.pages.<schema>.<table>, and heartbeats to <prefix>.heartbeat.")
        .define(
            POLL_INTERVAL_MS,
            ConfigDef.Type.LONG,
            100L,
            Range.atLeast(1),
            Importance.LOW,
            "The longest wait before the changes at hand are sent.")
        .define(
            CATALOG_POLL_INTERVAL_MS,
            ConfigDef.Type.LONG,
            10_000L,
            Range.atLeast(100),
            Importance.LOW,
            "The time between looks for new tables and for changes that the log omits.")
        .define(
            HEARTBEAT_INTERVAL_MS,
            ConfigDef.Type.LONG,
            10_000L,
            Range.atLeast(100),
            Importance.LOW,
            "The time between the marks that let the database discard its log while the mirrored tables are idle.")
        .define(
            CHUNK_STRATEGY,
            ConfigDef.Type.STRING,
            "auto",
            new ChoiceValidator(Stream.concat(Stream.of("auto"), Stream.of(strategies)).toList()),
            Importance.MEDIUM,
            "How a load splits a table into chunks.")
        .define(
            CHUNK_COLUMN,
            ConfigDef.Type.STRING,
            null,
            Importance.LOW,
            "The column to split on, in place of the key.")
        .define(
            CHUNK_SIZE_ROWS,
            ConfigDef.Type.LONG,
            0L,
            Range.atLeast(0),
            Importance.LOW,
            "About how many rows a chunk holds. 0 divides the table by extract.parallelism times chunk.count.factor, into chunks of at least 4 MB.")
        .define(
            CHUNK_SIZE_MB,
            ConfigDef.Type.INT,
            1024,
            Range.atLeast(1),
            Importance.LOW,
            "About the most that a chunk holds. A table has at most 10,000 chunks.")
        .define(
            CHUNK_COUNT_FACTOR,
            ConfigDef.Type.INT,
            8,
            Range.atLeast(1),
            Importance.LOW,
            "Chunks for each reader. Unless it is set, a reader gets several only if each has 128 MB."
                + " For MongoDB's bucket_auto the default is 4.")
        .define(
            EXTRACT_PARALLELISM,
            ConfigDef.Type.INT,
            5,
            Range.between(1, 256),
            Importance.MEDIUM,
            "The most chunk queries at once, over all tasks together. There are never more tasks than this.")
        .define(
            PAGE_SIZE,
            ConfigDef.Type.INT,
            50_000,
            Range.atLeast(1),
            Importance.LOW,
            "The most rows in a page. Pages are also cut at 600 KB. A load's row group spans many,"
                + " and ends after 64 times this many rows.")
        .define(
            PRIMARY_KEY,
            ConfigDef.Type.LIST,
            List.of(),
            Importance.LOW,
            "The columns that identify a row, in place of the table's own key.")
        .define(
            TYPE_HINTS,
            ConfigDef.Type.STRING,
            "",
            (name, value) -> TypeHints.parse(name, Objects.toString(value, "")),
            Importance.LOW,
            "Lake types in place of the usual ones, as column:type,column:type.")
        .define(
            FULL_REFRESH,
            ConfigDef.Type.STRING,
            "",
            Importance.MEDIUM,
            "A token. Each new value reloads the table once; leaving or removing it does nothing.")
        .define(
            RELOAD_AUTO_MAX_MB,
            ConfigDef.Type.INT,
            10_240,
            Range.atLeast(0),
            Importance.MEDIUM,
            "The largest table that is reloaded unasked. A larger one waits for full.refresh.")
        .define(
            TABLE_ERROR_MODE,
            ConfigDef.Type.STRING,
            "fail",
            ChoiceValidator.of("fail", "isolate"),
            Importance.MEDIUM,
            "For a selected table that cannot be mirrored: refuse the config, or accept it and set that table aside.");
  }

  private static void checkPrefix(String name, @Nullable Object value) {
    if (value != null && !value.toString().matches("[A-Za-z0-9._-]{1,100}")) {
      throw new ConfigException(
          name, value, "Use up to 100 letters, digits, dots, underscores and hyphens.");
    }
  }

  /** Whether a table that cannot be mirrored leaves the config valid. */
  public boolean isolatesTables() {
    return settings.string(TABLE_ERROR_MODE).equals("isolate");
  }

  public EnvelopeSettings envelopes() {
    return new EnvelopeSettings(settings);
  }

  public StagingSettings staging() {
    return new StagingSettings(settings);
  }

  public String topicPrefix() {
    return settings.string(TOPIC_PREFIX);
  }

  public PassSettings passes() {
    return new PassSettings(settings);
  }

  public long pollIntervalMs() {
    return settings.number(POLL_INTERVAL_MS);
  }

  public long catalogPollIntervalMs() {
    return settings.number(CATALOG_POLL_INTERVAL_MS);
  }

  public long heartbeatIntervalMs() {
    return settings.number(HEARTBEAT_INTERVAL_MS);
  }

  public long retryTimeoutMs() {
    return settings.number(SettingsSpec.RETRY_TIMEOUT_MS);
  }

  public int extractParallelism() {
    return settings.integer(EXTRACT_PARALLELISM);
  }

  /** The table's own key for a setting if the user gave it, else the key for all tables. */
  public String keyInUse(TableId table, String setting) {
    String own = Settings.keyFor(table, setting);
    return settings.raw(own).isPresent() ? own : setting;
  }

  public String chunkStrategy(TableId table) {
    return settings.forTable(table).string(CHUNK_STRATEGY);
  }

  public Optional<String> chunkColumn(TableId table) {
    return settings.forTable(table).optionalString(CHUNK_COLUMN);
  }

  public ChunkSizing chunkSizing(TableId table) {
    return chunkSizing(table, settings.integer(CHUNK_COUNT_FACTOR));
  }

  /** For a strategy that has a default of its own for {@code chunk.count.factor}. */
  public ChunkSizing chunkSizing(TableId table, int defaultFactor) {
    Settings own = settings.forTable(table);
    boolean given = own.raw(CHUNK_COUNT_FACTOR).isPresent();
    return new ChunkSizing(
        own.number(CHUNK_SIZE_ROWS),
        own.number(CHUNK_SIZE_MB) << 20,
        extractParallelism(),
        given ? own.integer(CHUNK_COUNT_FACTOR) : defaultFactor,
        given);
  }

  public int pageSize(TableId table) {
    return settings.forTable(table).integer(PAGE_SIZE);
  }

  /** Empty if the table's own key is to be used. */
  public List<String> primaryKey(TableId table) {
    return settings.forTable(table).list(PRIMARY_KEY);
  }

  /** The hinted lake types by column name. A hint for all tables may name other tables' columns. */
  public Map<String, LakeType> typeHints(TableId table) {
    return TypeHints.parse(TYPE_HINTS, settings.forTable(table).string(TYPE_HINTS));
  }

  /** The token for all tables, then the table's own. A new value of either asks for a reload. */
  public List<String> refreshTokens(TableId table) {
    return List.of(
        settings.string(FULL_REFRESH),
        settings.raw(Settings.keyFor(table, FULL_REFRESH)).orElse("").strip());
  }

  public long autoReloadMaxBytes(TableId table) {
    return settings.forTable(table).number(RELOAD_AUTO_MAX_MB) << 20;
  }
}
