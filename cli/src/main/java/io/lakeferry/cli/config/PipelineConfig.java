package io.lakeferry.cli.config;

import io.lakeferry.common.config.Settings;
import io.lakeferry.common.config.SettingsSpec;
import io.lakeferry.sink.LakeFormat;
import io.lakeferry.sink.SinkSettings;
import io.lakeferry.source.DatabaseKind;
import io.lakeferry.source.DatabaseSourceConnector;
import io.lakeferry.source.SourceSettings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigException;

/**
 * A source connector's config, and perhaps its sink's. Both are well-formed; no server was asked.
 */
public record PipelineConfig(Part<DatabaseKind> source, Optional<Part<LakeFormat>> sink) {

  /**
   * One connector.
   *
   * @param config with its placeholders filled in, so it holds secrets
   */
  public record Part<K>(K kind, Map<String, String> config, Settings settings) {
    @Override
    public String toString() {
      return String.valueOf(config.get(ConfigFile.CONNECTOR_CLASS));
    }
  }

  /**
   * Reads files that between them hold one source and at most one sink.
   *
   * @throws BadConfigException saying what is wrong, and in which file
   */
  public static PipelineConfig read(List<Path> files) {
    List<Part<DatabaseKind>> sources = new ArrayList<>();
    List<Part<LakeFormat>> sinks = new ArrayList<>();
    for (Path file : files) {
      for (Map<String, String> written : new ConfigFile(file).configs()) {
        Map<String, String> config = Placeholders.resolve(file, written);
        String name = config.getOrDefault(ConfigFile.CONNECTOR_CLASS, "").strip();
        Optional<DatabaseKind> database =
            Connectors.named(name, Connectors.sources()).map(DatabaseSourceConnector::kind);
        if (database.isPresent()) {
          sources.add(part(file, database.get(), database.get().spec(), config));
        } else {
          LakeFormat format =
              Connectors.named(name, Connectors.sinks())
                  .orElseThrow(() -> unknownClass(file, name))
                  .format();
          sinks.add(part(file, format, format.spec(), config));
        }
      }
    }
    if (sources.size() != 1 || sinks.size() > 1) {
      throw new BadConfigException(
          "Give one source config and at most one sink config, not %d and %d."
              .formatted(sources.size(), sinks.size()));
    }
    return new PipelineConfig(sources.get(0), sinks.stream().findFirst());
  }

  private static <K> Part<K> part(
      Path file, K kind, SettingsSpec spec, Map<String, String> config) {
    try {
      return new Part<>(kind, Map.copyOf(config), spec.parse(config));
    } catch (ConfigException e) {
      throw new BadConfigException(file, String.valueOf(e.getMessage()));
    }
  }

  private static BadConfigException unknownClass(Path file, String name) {
    List<String> known =
        Stream.<Object>concat(Connectors.sources().stream(), Connectors.sinks().stream())
            .map(connector -> connector.getClass().getName())
            .toList();
    return new BadConfigException(
        file, "connector.class is '%s'. Use one of %s.".formatted(name, String.join(", ", known)));
  }

  public SourceSettings sourceSettings() {
    return new SourceSettings(source.settings());
  }

  /** The defaults that every sink has, if no sink was given. */
  public SinkSettings sinkSettings() {
    SettingsSpec anySink =
        new SettingsSpec(
            SettingsSpec.Side.SINK, SinkSettings.definition(), SinkSettings.PER_TABLE, List.of());
    return new SinkSettings(sink.map(Part::settings).orElseGet(() -> anySink.parse(Map.of())));
  }
}
