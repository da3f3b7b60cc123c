package io.lakeferry.sink.lake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import io.lakeferry.sink.lake.HistoryRun.Cost;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Shows that a table's cost does not grow with its history, over as many simulated hours as the
 * system property {@code history.hours} says.
 */
public abstract class HistoryCostBenchmark {
  static final long MAX_METADATA_BYTES = 1_000_000;

  private static final int COMMITS_PER_HOUR =
      (int) Duration.ofHours(1).dividedBy(HistoryRun.INTERVAL);

  protected abstract MeteredLake open(Path folder, InstantSource clock);

  @Test
  void noHourCostsTwiceTheFirstAfterTheCapIsReached(@TempDir Path folder) {
    List<Cost> hours = new ArrayList<>();
    try (HistoryRun run = new HistoryRun(clock -> open(folder, clock))) {
      assertThat(run.commit(HistoryRun.MAX_VERSIONS).maxMetadataBytes())
          .isLessThan(MAX_METADATA_BYTES);
      System.out.printf(
          "%s%n| Hour | Metadata, KB | Commit, ms | CPU, ms | Requests | Versions | Files |%n",
          getClass().getSimpleName());
      for (int hour = 1; hour <= Integer.getInteger("history.hours", 72); hour++) {
        hours.add(run.commit(COMMITS_PER_HOUR));
        print(hour, hours.get(hour - 1));
      }
      run.assertRows();
    }
    Cost first = hours.get(0);
    assertSoftly(
        softly -> {
          for (Cost hour : hours) {
            softly.assertThat(hour.maxMetadataBytes()).isLessThan(MAX_METADATA_BYTES);
            softly.assertThat(hour.requests()).isLessThanOrEqualTo(2 * first.requests());
            softly
                .assertThat(hour.commitTime())
                .isLessThanOrEqualTo(first.commitTime().multipliedBy(2));
          }
        });
  }

  /** Times are the mean for one commit, and requests the sum for the hour. */
  private static void print(int hour, Cost cost) {
    System.out.printf(
        "| %d | %d | %.1f | %.1f | %d | %d | %d |%n",
        hour,
        cost.maxMetadataBytes() / 1000,
        cost.commitTime().toNanos() / 1e6 / COMMITS_PER_HOUR,
        cost.cpuTime().toNanos() / 1e6 / COMMITS_PER_HOUR,
        cost.requests(),
        cost.versions(),
        cost.files());
  }
}
