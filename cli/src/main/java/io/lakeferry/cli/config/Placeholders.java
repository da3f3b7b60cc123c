package io.lakeferry.cli.config;

import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.ConfigTransformer;
import org.apache.kafka.common.config.provider.ConfigProvider;
import org.apache.kafka.common.config.provider.DirectoryConfigProvider;
import org.apache.kafka.common.config.provider.EnvVarConfigProvider;
import org.apache.kafka.common.config.provider.FileConfigProvider;

/** Fills in {@code ${env:NAME}} and the like, as a worker with Kafka's own providers would. */
final class Placeholders {
  private Placeholders() {}

  static Map<String, String> resolve(Path file, Map<String, String> config) {
    Map<String, ConfigProvider> providers =
        Map.of(
            "env", new EnvVarConfigProvider(),
            "file", new FileConfigProvider(),
            "directory", new DirectoryConfigProvider());
    providers.values().forEach(provider -> provider.configure(Map.of()));
    Map<String, String> resolved;
    try {
      resolved = new ConfigTransformer(providers).transform(config).data();
    } catch (ConfigException e) {
      throw new BadConfigException(file, "a placeholder cannot be filled in: " + e.getMessage());
    }
    config.forEach(
        (key, value) -> {
          boolean whole = ConfigTransformer.DEFAULT_PATTERN.matcher(value).matches();
          if (whole && value.equals(resolved.get(key))) {
            throw new BadConfigException(
                file,
                "the placeholder in %s has no value. Use ${env:NAME}, ${file:PATH:KEY} or ${directory:PATH:FILE}, and check that it exists."
                    .formatted(key));
          }
        });
    return resolved;
  }
}
