package io.lakeferry.sink.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A table that has had many commits is no larger than one that has had few. */
class SteadyStateTest {
  /** Two rounds of upkeep, so that the figures do not depend on where in a round they are taken. */
  private static final int WINDOW = 20;

  @TempDir private Path folder;

  @Test
  void aHundredAndFortyCommitsLeaveNoMoreThanTwiceWhatFortyDo() {
    assertSteady(40, 140);
  }

  @Test
  @Tag("soak")
  void aThousandCommitsLeaveNoMoreThanTwiceWhatAHundredDo() {
    assertSteady(100, 1000);
  }

  private void assertSteady(int few, int many) {
    try (IcebergFixture lake = new IcebergFixture(folder, 2)) {
      HeldExecutor background = lake.holdCompactions();
      TendedTable table = new TendedTable(lake, "retention.ms=0").load(2000);
      Map<String, Long> early = run(lake, table, background, few);
      Map<String, Long> late = run(lake, table, background, many - few);

      early.forEach(
          (what, figure) -> assertThat(late.get(what)).as(what).isBetween(1L, 2 * figure));
      table.assertRows();
      assertThat(new TableFiles(lake).unreferenced()).isEmpty();
    }
  }

  private static Map<String, Long> run(
      IcebergFixture lake, TendedTable table, HeldExecutor background, int commits) {
    Map<String, Long> totals = new HashMap<>();
    for (int left = commits; left > 0; left--) {
      background.runAll();
      table.change(1, 1, 1);
      if (left <= WINDOW) {
        totals.merge("live data files", (long) lake.tasks().size(), Long::sum);
        for (Path file : new TableFiles(lake).all()) {
          totals.merge("stored files", 1L, Long::sum);
          totals.merge(
              "bytes of " + file.getParent().getFileName(), file.toFile().length(), Long::sum);
        }
      }
    }
    return totals;
  }
}
