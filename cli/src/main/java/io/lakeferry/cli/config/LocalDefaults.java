package io.lakeferry.cli.config;

import io.lakeferry.common.config.ChoiceValidator;
import io.lakeferry.common.page.PageValues;
import io.lakeferry.sink.hudi.HudiSettings;
import io.lakeferry.sink.iceberg.IcebergSettings;
import io.lakeferry.sink.settings.SinkSettings;
import io.lakeferry.source.mysql.MySqlSourceConnector;
import io.lakeferry.source.settings.PassSettings;
import io.lakeferry.source.settings.SourceSettings;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Adds the settings that a short config for {@code run} may leave out. A setting that the user
 * gives wins.
 */
public final class LocalDefaults {
  public static final String HISTORY_SERVERS = "schema.history.internal.kafka.bootstrap.servers";

  public static final Map<String, String> SOURCE_ON_ONE_BROKER =
      Map.of(
          "topic.creation.default.partitions", "1",
          "topic.creation.default.replication.factor", "1");
  public static final Map<String, String> SINK_ON_ONE_BROKER =
      Map.of(
          "consumer.override.metadata.max.age.ms",
          "1000",
          "consumer.override.partition.assignment.strategy",
          "org.apache.kafka.clients.consumer.CooperativeStickyAssignor");

  /** With this in both connectors, no time or room goes into wrapping the pages. */
  public static final Map<String, String> PAGES_AS_BYTES =
      Map.of("value.converter", PageValues.BYTES_CONVERTER);

  private static final String CATALOG = IcebergSettings.CATALOG_PREFIX;

  /** Only a running connector uses the history, and that is told its broker's real address. */
  public static final String NO_BROKER = "127.0.0.1:0";

  private LocalDefaults() {}

  /** The {@code topics.regex} of a source's tables. */
  public static String pageTopics(String prefix) {
    return prefix.replace(".", "\\.") + "\\.pages\\..*";
  }

  static void addTo(ConfigSplitter splitter, StateFolder state) {
    Map<String, String> source = splitter.source().config();
    String prefix =
        source.computeIfAbsent(SourceSettings.TOPIC_PREFIX, key -> state.topicPrefix()).strip();
    String mode = ChoiceValidator.normalize(source.getOrDefault(PassSettings.SYNC_MODE, "cdc"));
    if (splitter.database() instanceof MySqlSourceConnector && mode.equals("cdc")) {
      source.putIfAbsent(HISTORY_SERVERS, NO_BROKER);
    }

    ConfigSplitter.ConnectorEntry sink = splitter.sink();
    if (!sink.config().containsKey("topics")) {
      sink.config().putIfAbsent("topics.regex", pageTopics(prefix));
    }
    String errorMode = sink.config().get(SinkSettings.TABLE_ERROR_MODE);
    // One bad table is reported, and must not keep a pipeline that has run from going on.
    if (errorMode != null || state.isInUse()) {
      source.putIfAbsent(
          SourceSettings.TABLE_ERROR_MODE, Objects.requireNonNullElse(errorMode, "isolate"));
    }
    sink.config().putIfAbsent(SinkSettings.COMMIT_INTERVAL_MS, "5000");
    makeAbsolute(sink, SinkSettings.WORK_DIR);
    Optional<String> lakeFolderKey =
        switch (SinkFormat.of(splitter.format())) {
          case ICEBERG -> addCatalog(sink.config(), state);
          case HUDI -> Optional.of(HudiSettings.BASE_PATH);
        };
    lakeFolderKey.ifPresent(
        key -> {
          makeAbsolute(sink, key);
          sink.config().putIfAbsent(key, state.lake().toString());
        });
  }

  /** Returns the key of the lake's folder, unless the catalog decides where its tables are. */
  private static Optional<String> addCatalog(Map<String, String> sink, StateFolder state) {
    if (sink.containsKey(CATALOG + "catalog-impl")) {
      return Optional.empty();
    }
    boolean served = sink.getOrDefault(CATALOG + "uri", "").matches("(?i)https?://.*");
    String type = sink.computeIfAbsent(CATALOG + "type", key -> served ? "rest" : "jdbc");
    if (type.equalsIgnoreCase("jdbc")) {
      // Readers and the tables' writers take turns at the one file.
      sink.putIfAbsent(CATALOG + "uri", "jdbc:sqlite:" + state.catalog() + "?busy_timeout=60000");
    }
    // A REST catalog's warehouse is a name.
    return type.matches("(?i)jdbc|hadoop") ? Optional.of(CATALOG + "warehouse") : Optional.empty();
  }

  private static void makeAbsolute(ConfigSplitter.ConnectorEntry entry, String key) {
    entry.config().computeIfPresent(key, (any, path) -> beside(entry.file(), path.strip()));
  }

  /** Makes a relative path mean the same from any working folder. */
  private static String beside(Path file, String path) {
    if (path.isEmpty() || path.startsWith("/") || path.matches("[A-Za-z][\\w+.-]*:.*")) {
      return path;
    }
    return path.startsWith("~/")
        ? System.getProperty("user.home") + path.substring(1)
        : file.toAbsolutePath().resolveSibling(path).normalize().toString();
  }
}
