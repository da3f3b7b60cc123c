package io.lakeferry.it.benchmark;

import io.lakeferry.it.LakeKind;
import java.util.Arrays;
import java.util.Map;

/**
 * Whether a batch costs more on a large table than on a small one, through the table writers alone.
 */
record Batches(Figures figures) {
  private static final int UPDATES = 10_000;
  private static final int BATCHES_A_RUN = 7;

  void measure() {
    measure(LakeKind.ICEBERG_MERGE_ON_READ, SeamTable.Key.INTEGER, Target.ICEBERG_INTEGER_BATCH);
    measure(LakeKind.ICEBERG_MERGE_ON_READ, SeamTable.Key.UUID, Target.ICEBERG_UUID_BATCH);
    measure(LakeKind.HUDI_MERGE_ON_READ, SeamTable.Key.INTEGER, Target.HUDI_INTEGER_BATCH);
    measure(LakeKind.HUDI_MERGE_ON_READ, SeamTable.Key.UUID, Target.HUDI_UUID_BATCH);
  }

  private void measure(LakeKind kind, SeamTable.Key key, Target target) {
    String subject = target.figure.substring(0, target.figure.indexOf(':'));
    try (SeamTable small = new SeamTable(kind, key, Options.SMALL_ROWS, Map.of());
        SeamTable large = new SeamTable(kind, key, Options.ROWS, Map.of())) {
      figures.add(subject + ": small table's first, s", small.update(UPDATES));
      figures.add(subject + ": large table's first, s", large.update(UPDATES));
      for (int run = 0; run < Options.RUNS; run++) {
        double[] onSmall = new double[BATCHES_A_RUN];
        double[] onLarge = new double[BATCHES_A_RUN];
        for (int i = 0; i < BATCHES_A_RUN; i++) {
          onLarge[i] = large.update(UPDATES);
          onSmall[i] = small.update(UPDATES);
        }
        double smallSeconds = Figures.median(Arrays.stream(onSmall));
        double largeSeconds = Figures.median(Arrays.stream(onLarge));
        figures.add(subject + ": small table, ms", 1000 * smallSeconds);
        figures.add(subject + ": large table, ms", 1000 * largeSeconds);
        figures.add(target.figure, largeSeconds / smallSeconds);
      }
      small.read();
      large.read();
    }
  }
}
