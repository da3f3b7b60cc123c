package io.lakeferry.sink.hudi;

import static io.lakeferry.sink.lake.TestRows.PEOPLE;
import static io.lakeferry.sink.lake.TestRows.people;
import static io.lakeferry.sink.lake.TestRows.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.sink.lake.LakeFixture;
import io.lakeferry.sink.lake.LakeTable;
import io.lakeferry.sink.lake.TestChanges;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A table that lives long. */
@Tag("soak")
class HudiScaleTest {
  private static final Logger LOG = LoggerFactory.getLogger(HudiScaleTest.class);
  private static final int KEYS = 300;

  /** Archiving comes in waves, so each figure is the highest of the commits up to a mark. */
  private static final int WAVE = 30;

  @TempDir Path folder;

  private record Size(long files, long metadataBytes, long medianCommitMs) {}

  @ParameterizedTest
  @ValueSource(strings = {"merge_on_read", "copy_on_write"})
  void aThousandCommitsLeaveNoMoreThanTwiceWhatAHundredDo(String type) {
    Map<String, String> settings =
        Map.of(
            "table.type",
            type,
            "retention.ms",
            "0",
            "compaction.mode",
            "inline",
            "partition.by",
            "bucket(2, id)");
    try (HudiFixture lake = new HudiFixture(folder, settings)) {
      LakeTable table = lake.table();
      lake.load(table, PEOPLE, people(0, KEYS));
      Size early = churn(lake, table, 0, 100);
      Size late = churn(lake, table, 100, 1000);

      LOG.warn("{} after 100 commits: {}; after 1,000: {}", type, early, late);
      assertThat(late.files()).isLessThanOrEqualTo(2 * early.files());
      assertThat(late.metadataBytes()).isLessThanOrEqualTo(2 * early.metadataBytes());
      assertThat(lake.rows())
          .hasSize(KEYS)
          .allMatch(row -> (Long) row.get(0) >= 1000)
          .contains(row(1099L, "changed"));
    }
  }

  private static Size churn(HudiFixture lake, LakeTable table, long from, long to) {
    long files = 0;
    long metadataBytes = 0;
    List<Long> times = new ArrayList<>();
    for (long id = from; id < to; id++) {
      long start = System.nanoTime();
      lake.merge(
          table,
          new TestChanges(PEOPLE)
              .remove(1, id)
              .upsert(id + 100, "changed")
              .insert(id + KEYS, "new"));
      if (id >= to - WAVE) {
        times.add(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start));
        files = Math.max(files, LakeFixture.filesUnder(lake.root()).size());
        metadataBytes =
            Math.max(
                metadataBytes,
                LakeFixture.filesUnder(lake.root().resolve(".hoodie")).stream()
                    .mapToLong(file -> file.toFile().length())
                    .sum());
      }
    }
    Collections.sort(times);
    return new Size(files, metadataBytes, times.get(WAVE / 2));
  }
}
