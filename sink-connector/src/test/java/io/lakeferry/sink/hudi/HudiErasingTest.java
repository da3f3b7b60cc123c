package io.lakeferry.sink.hudi;

import static io.lakeferry.sink.lake.TestRows.PEOPLE;
import static io.lakeferry.sink.lake.TestRows.cells;
import static io.lakeferry.sink.lake.TestRows.people;
import static io.lakeferry.sink.lake.TestRows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakeferry.sink.lake.LakeFixture;
import io.lakeferry.sink.lake.LakeTable;
import io.lakeferry.sink.lake.TableState;
import io.lakeferry.sink.lake.TestChanges;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HudiErasingTest {
  /** Each is the greatest in its file, so it shows in the footer however the pages are packed. */
  private static final String DELETED = "zz-deleted";

  private static final String OVERWRITTEN = "zz-overwritten";

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "merge_on_read, off, ''",
    "merge_on_read, async, id",
    "merge_on_read, inline, id",
    "copy_on_write, off, id"
  })
  void anIdleTableForgetsInTimeAfterARestart(String type, String compaction, String partitionBy) {
    Map<String, String> settings =
        Map.of(
            "table.type",
            type,
            "compaction.mode",
            compaction,
            "partition.by",
            partitionBy,
            "loader.file.size",
            "1",
            "retention.commits",
            "1");
    try (HudiFixture lake = new HudiFixture(folder, settings)) {
      LakeTable first = lake.table();
      lake.load(first, PEOPLE, List.of(cells(1L, DELETED), cells(2L, "first"), cells(3L, "kept")));
      lake.merge(first, new TestChanges(PEOPLE).remove(1, 1L).upsert(2L, OVERWRITTEN));
      lake.merge(first, new TestChanges(PEOPLE).upsert(2L, "last"));
      TableState state = first.read();
      first.close();
      assertThat(lake.logFiles() > 0).isEqualTo(type.equals("merge_on_read"));

      LakeTable retaining = lake.table(Map.of("erase.within.ms", "50"));
      await()
          .until(
              () -> {
                retaining.upkeep(state);
                return lake.logFiles() == 0;
              });
      retaining.upkeep(state);
      retaining.close();
      assertThat(everyByte()).as("within retention").contains(DELETED, OVERWRITTEN);

      lake.table(Map.of("retention.ms", "0")).upkeep(state);
      assertThat(everyByte()).contains("kept").doesNotContain(DELETED, OVERWRITTEN);
      assertThat(lake.rows()).containsExactlyInAnyOrder(row(2L, "last"), row(3L, "kept"));
      assertThat(lake.head().state()).isEqualTo(state);
    }
  }

  @Test
  void aWriterThatWasReplacedLeavesTheTableAlone() {
    try (HudiFixture lake = new HudiFixture(folder, Map.of("compaction.mode", "inline"))) {
      LakeTable table = lake.table();
      lake.load(table, PEOPLE, people(0, 2));
      TableState old = table.read();
      lake.merge(table, new TestChanges(PEOPLE).remove(1, 1L));

      lake.table(Map.of("erase.within.ms", "0")).upkeep(old);

      assertThat(lake.logFiles()).isOne();
    }
  }

  private String everyByte() {
    StringBuilder all = new StringBuilder();
    for (Path file : LakeFixture.filesUnder(folder.resolve("lake"))) {
      try {
        all.append(Files.readString(file, StandardCharsets.ISO_8859_1));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return all.toString();
  }
}
