package io.lakeferry.it.benchmark;

import io.lakeferry.it.LakeKind;
import java.util.Locale;
import java.util.function.DoubleSupplier;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What each table type costs writers, readers and the disk. Spark checks every table. */
class TableTypeBenchmark {
  private static final int FILE_ROWS = Integer.getInteger("benchmark.fileRows", 1_000_000);
  private static final int TEXTBOOK_BATCHES = 4;
  private static final int WARM_UP_BATCHES = 9;
  private static final int READS = 3;
  private static final double MB = 1e6;

  @BeforeAll
  static void warmUpTheWritersAndSpark() {
    int rows = Math.min(FILE_ROWS, 100_000);
    for (LakeKind kind : LakeKind.values()) {
      try (SeamTable table = new SeamTable(kind, rows)) {
        median(WARM_UP_BATCHES, () -> table.update(rows / 10));
        table.read();
      }
    }
  }

  @Test
  void fourBatchesThatEachUpdateATenthOfOneFile() {
    print(
        "| Table | Loaded, MB | Batch, s | Read after load, s | Read after batches, s | Batches wrote, MB | Stored, MB |");
    for (LakeKind kind : LakeKind.values()) {
      try (SeamTable table = new SeamTable(kind, FILE_ROWS)) {
        long loaded = table.bytesWritten();
        double readBefore = median(READS, table::read);
        double batch = median(TEXTBOOK_BATCHES, () -> table.update(FILE_ROWS / 10));
        double readAfter = median(READS, table::read);
        print(
            "| %s | %.1f | %.2f | %.2f | %.2f | %.1f | %.1f |",
            kind,
            loaded / MB,
            batch,
            readBefore,
            readAfter,
            (table.bytesWritten() - loaded) / MB,
            table.bytesStored() / MB);
      }
    }
  }

  private static double median(int runs, DoubleSupplier seconds) {
    return Figures.median(DoubleStream.generate(seconds).limit(runs));
  }

  private static void print(String format, Object... values) {
    System.out.println(String.format(Locale.ROOT, format, values));
  }
}
