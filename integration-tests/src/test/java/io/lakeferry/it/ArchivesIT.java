package io.lakeferry.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lakeferry.cli.servers.Archives;
import io.lakeferry.cli.servers.Folders;
import io.lakeferry.cli.servers.TempFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ArchivesIT {
  private static TempFolder plugins;

  @BeforeAll
  static void unzip() {
    plugins = Archives.unzip();
  }

  @AfterAll
  static void delete() {
    plugins.close();
  }

  @ParameterizedTest
  @CsvSource({"sources,source", "sinks,sink"})
  void followsTheConfluentHubLayout(String name, String type) throws IOException {
    Path root = root(name);
    JsonNode manifest = new ObjectMapper().readTree(root.resolve("manifest.json").toFile());

    assertThat(names(root)).containsExactly("doc", "etc", "lib", "manifest.json");
    assertThat(root)
        .hasFileName(
            String.join(
                "-",
                manifest.at("/owner/username").asText(),
                manifest.get("name").asText(),
                manifest.get("version").asText()));
    assertThat(manifest.at("/component_types/0").asText()).isEqualTo(type);
    assertThat(root.resolve("doc/LICENSE")).content().contains("Apache License");
    assertThat(names(root.resolve("etc"))).isNotEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"sources", "sinks"})
  void leavesOutWhatTheWorkerSupplies(String name) throws IOException {
    for (Path jar : Folders.list(root(name).resolve("lib"))) {
      try (ZipFile zip = new ZipFile(jar.toFile())) {
        Pattern supplied =
            Pattern.compile("org/(apache/kafka|eclipse/jetty|glassfish/jersey|slf4j)/.*\\.class");
        assertThat(zip.stream().map(ZipEntry::getName).filter(supplied.asMatchPredicate()))
            .as("classes in %s", jar.getFileName())
            .isEmpty();
      }
    }
  }

  @Test
  void eachHoldsOnlyItsOwnLibraries() {
    assertThat(libraries("sources"))
        .contains("source-connector", "common-chunking", "postgresql", "debezium-embedded")
        .doesNotHaveDuplicates()
        .noneMatch(name -> name.matches("sink-connector|(iceberg|hadoop|parquet)-.*"));
    assertThat(libraries("sinks"))
        .contains("sink-connector", "common-chunking", "postgresql", "iceberg-core")
        .doesNotHaveDuplicates()
        .noneMatch(name -> name.matches("source-connector|debezium-.*"));
  }

  private static List<String> libraries(String name) {
    return names(root(name).resolve("lib")).stream()
        .map(jar -> jar.replaceFirst("-\\d.*", ""))
        .toList();
  }

  private static Path root(String name) {
    return Folders.list(plugins.path()).stream()
        .filter(folder -> folder.getFileName().toString().startsWith("lakeferry-" + name + "-"))
        .findFirst()
        .orElseThrow();
  }

  private static List<String> names(Path folder) {
    return Folders.list(folder).stream().map(file -> file.getFileName().toString()).toList();
  }
}
