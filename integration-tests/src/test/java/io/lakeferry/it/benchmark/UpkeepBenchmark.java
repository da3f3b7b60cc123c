package io.lakeferry.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakeferry.it.LakeKind;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What an Iceberg table that looks after itself costs over time, and the files it ends up with. */
class UpkeepBenchmark {
  private static final int WINDOW = 20;
  private static final double MB = 1 << 20;

  /** The two tables are measured in turns, so that both meet the same JVM and the same load. */
  @Test
  void aHundredAndAThousandCommitsOfMixedChanges() {
    try (SeamTable old = after(1000);
        SeamTable young = after(100)) {
      Averages early = new Averages();
      Averages late = new Averages();
      for (int i = 0; i < WINDOW; i++) {
        early.measure(young);
        late.measure(old);
      }
      print(
          "| Commits | Data files | Stored files | Metadata, KB | Commit with upkeep, ms | Scan, ms |");
      early.printAs(100);
      late.printAs(1000);
    }
  }

  private static SeamTable after(int commits) {
    SeamTable table =
        new SeamTable(
            LakeKind.ICEBERG_MERGE_ON_READ,
            SeamTable.Key.INTEGER,
            10_000,
            Map.of("retention.ms", "0"));
    for (int i = 0; i < commits; i++) {
      commit(table);
    }
    return table;
  }

  private static double commit(SeamTable table) {
    return table.change(5, 20, 5) + table.upkeep();
  }

  /** Over a window of commits that spans two rounds of upkeep. */
  private static final class Averages {
    private double commitSeconds;
    private double scanSeconds;
    private double dataFiles;
    private double storedFiles;
    private double metadataBytes;

    void measure(SeamTable table) {
      commitSeconds += commit(table);
      scanSeconds += table.scan();
      dataFiles += (double) total(table, "total-data-files");
      for (Map.Entry<Path, Long> file : table.files().entrySet()) {
        storedFiles++;
        if (file.getKey().getParent().endsWith("metadata")) {
          metadataBytes += file.getValue().doubleValue();
        }
      }
    }

    void printAs(int commits) {
      print(
          "| %d | %.1f | %.1f | %.0f | %.0f | %.0f |",
          commits,
          dataFiles / WINDOW,
          storedFiles / WINDOW,
          metadataBytes / WINDOW / 1024,
          commitSeconds / WINDOW * 1000,
          scanSeconds / WINDOW * 1000);
    }
  }

  @Test
  void aGigabyteThatArrivesInSmallFiles() {
    try (SeamTable table = new SeamTable(LakeKind.ICEBERG_MERGE_ON_READ, 1000)) {
      for (int i = 0; i < 50; i++) {
        table.change(210_000, 100, 10);
        table.upkeep();
      }
      // The table is idle from here on, so that no new small files count.
      await()
          .atMost(Duration.ofMinutes(10))
          .pollInterval(Duration.ofSeconds(1))
          .until(
              () -> {
                table.upkeep();
                return averageMb(table) >= 128;
              });
      table.scan();
      print(
          "%d files of %.0f MB on average; %.0f MB in the table, %.0f MB written",
          total(table, "total-data-files"),
          averageMb(table),
          total(table, "total-files-size") / MB,
          table.bytesWritten() / MB);
      assertThat(averageMb(table)).isLessThan(512);
    }
  }

  private static double averageMb(SeamTable table) {
    return total(table, "total-files-size") / MB / total(table, "total-data-files");
  }

  private static long total(SeamTable table, String name) {
    return Long.parseLong(table.iceberg().table("t").currentSnapshot().summary().get(name));
  }

  private static void print(String format, Object... values) {
    System.out.println(String.format(Locale.ROOT, format, values));
  }
}
