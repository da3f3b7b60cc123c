package io.lakeferry.common.staging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakeferry.common.config.SettingsSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.config.ConfigValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StagingCheckTest {
  private static final SettingsSpec SPEC =
      new SettingsSpec(
          SettingsSpec.Side.SOURCE,
          StagingSettings.addToSource(SettingsSpec.baseDefinition()),
          Set.of(),
          List.of());

  private static List<String> refused(Map<String, String> config) {
    return SPEC
        .validate(config, settings -> StagingCheck.ofSource(new StagingSettings(settings), "shop"))
        .configValues()
        .stream()
        .filter(value -> !value.errorMessages().isEmpty())
        .map(ConfigValue::name)
        .filter(name -> name.startsWith("staging."))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/pages",
        "file://pages",
        "gs://pages",
        "s3://key:secret@pages",
        "s3://pages/a/../b"
      })
  void aMalformedBucketIsRefused(String bucket) {
    assertThatThrownBy(() -> SPEC.parse(Map.of("staging.bucket", bucket)))
        .hasMessageContaining("staging.bucket must be")
        .hasMessageNotContaining("secret");
  }

  @ParameterizedTest
  @CsvSource({
    "staging.s3.endpoint, store:9000",
    "staging.s3.region, eu-west-1",
    "staging.s3.secret.access.key, secret",
    "staging.retention.ms, 60000"
  })
  void aSettingWithoutItsBucketIsRefused(String key, String value) {
    assertThat(refused(Map.of(key, value))).containsExactly(key);
  }

  @Test
  void aFolderIsMadeAndTriedAndLeftWithoutFiles(@TempDir Path folder) throws IOException {
    assertThat(refused(Map.of("staging.bucket", "file://" + folder + "/a b"))).isEmpty();
    assertThat(folder.resolve("a b/shop.pages")).isEmptyDirectory();

    Files.createFile(folder.resolve("file"));
    assertThat(refused(Map.of("staging.bucket", "file://" + folder + "/file/below")))
        .containsExactly("staging.bucket");
  }
}
