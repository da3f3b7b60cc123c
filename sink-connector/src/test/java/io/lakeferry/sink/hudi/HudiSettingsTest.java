package io.lakeferry.sink.hudi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakeferry.common.config.Problem;
import io.lakeferry.sink.SinkSettings;
import io.lakeferry.sink.lake.LakeName;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HudiSettingsTest {
  @TempDir Path base;

  private static HudiSettings parse(Map<String, String> config) {
    return new HudiSettings(new SinkSettings(HudiSettings.SPEC.parse(config)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"/lake", "file:/lake", "file:///lake/", "file://localhost/lake"})
  void basePathIsAPathOrAFileUrl(String location) {
    assertThat(parse(Map.of("hudi.base.path", location)).basePath()).isEqualTo(Path.of("/lake"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "lake", "s3a://key:secret@bucket/lake", "file://host/lake"})
  void otherLocationsAreRefused(String location) {
    assertThatThrownBy(() -> parse(Map.of("hudi.base.path", location)))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("hudi.base.path")
        .hasMessageNotContaining("secret");
  }

  @Test
  void everyNameGetsItsOwnHarmlessFolder() {
    HudiSettings settings = parse(Map.of("hudi.base.path", "/lake"));
    String wide = "é".repeat(63);
    assertThat(
            Stream.of("", "~", "..", ".hoodie", "_x", "a/b", "a~2fb", "*", "{a}", wide, wide + "s")
                .map(name -> settings.tablePath(new LakeName(List.of("shop"), name)).toString()))
        .doesNotHaveDuplicates()
        .allMatch(path -> path.matches("/lake/shop/[~a-z][~\\w.]{0,200}"));
  }

  @ParameterizedTest
  @CsvSource({
    "hudi.properties.hoodie.metadata.enable, true",
    "hudi.properties.hoodie.keep.min.commits, many",
    "hudi.properties.hoodie.keep.max.commits, 20",
    "loader.file.format, orc",
    "tables.shop.orders.loader.file.format, Avro",
    "hudi.hadoop.fs.file.impl, other"
  })
  void aSettingThatCannotApplyIsRefused(String key, String value) {
    assertThat(parse(Map.of("hudi.base.path", base.toString(), key, value)).validate())
        .extracting(Problem::setting)
        .containsExactly(key);
  }

  @Test
  void basePathMayBeMissingButNotBelowAFile() throws Exception {
    HudiSettings settings = parse(Map.of("hudi.base.path", base + "/a/b"));
    assertThat(settings.validate()).isEmpty();
    Files.createFile(base.resolve("a"));
    assertThat(settings.validate()).extracting(Problem::setting).containsExactly("hudi.base.path");
  }
}
