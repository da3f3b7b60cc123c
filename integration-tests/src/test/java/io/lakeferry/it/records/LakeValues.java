package io.lakeferry.it.records;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.it.Pipeline;
import io.lakeferry.it.Tables;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Reads the integer column {@code n} of a pipeline's tables with the format's own reader. */
final class LakeValues {
  private LakeValues() {}

  static List<Integer> of(Pipeline pipeline, String table) {
    Tables tables = pipeline.tables();
    List<Integer> values = new ArrayList<>();
    if (tables.exists("public", table)) {
      List<Tables.Version> versions = tables.versions(table);
      tables.read(
          table,
          versions.get(versions.size() - 1),
          List.of("n"),
          row -> values.add(row.get(0) instanceof Number n ? n.intValue() : -1));
    }
    return values;
  }

  /** Waits for the last of the values, which the source has to send last, and then checks all. */
  static void await(Pipeline pipeline, String table, int... expected) {
    int last = expected[expected.length - 1];
    pipeline.await(
        "%d in %s".formatted(last, table),
        () -> {
          List<Integer> values = of(pipeline, table);
          return values.contains(last) && values.size() >= expected.length;
        });
    assertThat(of(pipeline, table))
        .as("%s of %s", table, pipeline.sourceSettings().get("connector.class"))
        .containsExactlyInAnyOrderElementsOf(IntStream.of(expected).boxed().toList());
  }
}
