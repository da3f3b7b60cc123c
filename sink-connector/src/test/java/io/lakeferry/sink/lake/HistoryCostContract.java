package io.lakeferry.sink.lake;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.sink.lake.HistoryRun.Cost;
import java.nio.file.Path;
import java.time.InstantSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The short version of {@link HistoryCostBenchmark}, which checks counts and sizes but no times.
 */
public abstract class HistoryCostContract {
  /** Whole rounds of compaction, so that two periods have as many. */
  private static final int PERIOD = 40;

  protected abstract MeteredLake open(Path folder, InstantSource clock);

  @Test
  void commitsPastTheCapCostNoMoreAndTheirFilesGoADayLater(@TempDir Path folder) {
    try (HistoryRun run = new HistoryRun(clock -> open(folder, clock))) {
      run.commit(HistoryRun.MAX_VERSIONS);
      Cost first = run.commit(PERIOD);
      Cost later = run.commit(PERIOD);

      assertThat(later.versions())
          .isBetween(HistoryRun.MAX_VERSIONS, HistoryRun.MAX_VERSIONS * 11 / 10);
      assertThat(later.maxMetadataBytes())
          .isLessThan(HistoryCostBenchmark.MAX_METADATA_BYTES)
          .isLessThan(first.maxMetadataBytes() * 11 / 10);
      assertThat(later.requests()).isBetween(1L, 2 * first.requests());
      assertThat(run.idle(HistoryRun.RETENTION.plus(HistoryRun.DELETION_DELAY)))
          .isLessThan(later.files() / 2);
      run.assertRows();
    }
  }
}
