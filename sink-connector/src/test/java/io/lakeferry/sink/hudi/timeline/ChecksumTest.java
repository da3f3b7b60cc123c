package io.lakeferry.sink.hudi.timeline;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ChecksumTest {
  private static String checksum(DataFile... files) {
    Actions actions = new Actions(Map.of("1_2.commit", Action.parse("1_2.commit")));
    return new FileGroups(Path.of("table"), List.of(files), actions, Map.of()).checksum();
  }

  /** Spark can leave two, if it runs a task of a compaction twice. */
  @Test
  void twoBaseFilesOfOneVersionGiveTheSameSumInAnyOrder() {
    DataFile first = DataFile.parse("", "a_0-1-1_1.parquet").orElseThrow();
    DataFile second = DataFile.parse("", "a_0-1-2_1.parquet").orElseThrow();

    assertThat(checksum(first, second)).startsWith("1:").isEqualTo(checksum(second, first));
  }
}
