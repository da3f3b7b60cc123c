package io.lakeferry.sink.write;

import io.lakeferry.common.model.TableSchema;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;

/** How much an edit may hold in memory at a time, and whether it should go on at all. */
record Rounds(long maxBytes, BooleanSupplier stopped) {
  private static final int BYTES_PER_ROW = 200;
  private static final int BYTES_PER_CELL = 36;

  /** About what a row takes once it is decoded and indexed. */
  static long bytesOf(TableSchema schema, int encodedBytes) {
    return 2L * encodedBytes + BYTES_PER_ROW + (long) BYTES_PER_CELL * schema.columns().size();
  }

  void checkRunning() {
    if (stopped.getAsBoolean()) {
      throw new CancellationException();
    }
  }
}
