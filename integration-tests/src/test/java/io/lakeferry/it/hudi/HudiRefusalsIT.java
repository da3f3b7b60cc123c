package io.lakeferry.it.hudi;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.it.LakeKind;
import io.lakeferry.it.Pipeline;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A path that is not the sink's to write is refused, and not a byte in it changes. */
class HudiRefusalsIT {
  @TempDir Path base;

  @ParameterizedTest
  @CsvSource({"HUDI_MERGE_ON_READ, copy_on_write", "HUDI_COPY_ON_WRITE, merge_on_read"})
  void aTableOfTheOtherTypeOrOfAnotherSource(LakeKind kind, String otherType) throws IOException {
    Map<Path, ByteBuffer> before;
    try (Pipeline owner = pipeline(kind)) {
      owner.start().awaitLakeEqualsSource("t");
      before = files();

      owner.connect().delete(owner.sinkName());
      owner.sink("table.type", otherType).startSink();
      assertThat(owner.awaitFailure(owner.sinkName())).contains("public.t", "table.type");
      assertThat(files()).isEqualTo(before);
    }

    try (Pipeline stranger = pipeline(kind)) {
      assertThat(stranger.start().awaitFailure(stranger.sinkName()))
          .contains("public.t", "table.takeover");
      assertThat(files()).isEqualTo(before);
    }
  }

  @Test
  void aFolderOfOtherFiles() throws IOException {
    Files.writeString(
        Files.createDirectories(base.resolve("public/t")).resolve("part-0.parquet"), "theirs");
    Map<Path, ByteBuffer> before = files();

    try (Pipeline pipeline = pipeline(LakeKind.HUDI_MERGE_ON_READ)) {
      assertThat(pipeline.start().awaitFailure(pipeline.sinkName())).contains("public.t");
      assertThat(files()).isEqualTo(before);
    }
  }

  private Pipeline pipeline(LakeKind kind) {
    Pipeline pipeline = Pipeline.builder().lake(kind).warehouse(base).create();
    pipeline.execute("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
    return pipeline.sink("table.error.grace.ms", 0);
  }

  private Map<Path, ByteBuffer> files() throws IOException {
    Map<Path, ByteBuffer> contents = new HashMap<>();
    try (Stream<Path> paths = Files.walk(base.resolve("public/t"))) {
      for (Path file : paths.filter(Files::isRegularFile).toList()) {
        contents.put(file, ByteBuffer.wrap(Files.readAllBytes(file)));
      }
    }
    return contents;
  }
}
