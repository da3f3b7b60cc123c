package io.lakeferry.sink.write;

import io.lakeferry.common.model.Change;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.sink.work.MemoryAllowance;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Limits the rounds of one table's writer: it estimates the heap that their rows take, and ends
 * them once the writer is stopped.
 */
record RoundLimits(long maxBytes, BooleanSupplier stopped) {
  private static final int BYTES_PER_ROW = 200;
  private static final int BYTES_PER_CELL = 36;

  /** About what a row takes once it is decoded and indexed. */
  static long bytesOf(@Nullable Object[] row, long encodedBytes) {
    long cells = row.length;
    for (Object cell : row) {
      // An element of two encoded bytes is an object of its own all the same.
      // Asking every cell for an interface that it lacks is slow, so the usual classes go first.
      cells +=
          !(cell instanceof Number || cell instanceof String) && cell instanceof List<?> elements
              ? elements.size()
              : 0;
    }
    return 2 * encodedBytes + BYTES_PER_ROW + BYTES_PER_CELL * cells;
  }

  /** About what a change's row or key takes in its round. */
  static long bytesOf(Change change, int encodedBytes) {
    if (change instanceof Change.NewKey newKey) {
      return bytesOf(newKey.row(), encodedBytes);
    } else if (change instanceof Change.Insert insert) {
      return bytesOf(insert.row(), encodedBytes);
    } else if (change instanceof Change.Update update) {
      return bytesOf(update.row(), encodedBytes);
    } else if (change instanceof Change.Delete delete) {
      return bytesOf(delete.key(), encodedBytes);
    }
    return BYTES_PER_ROW;
  }

  static long bytesOfEmptyRow(TableSchema schema) {
    return BYTES_PER_ROW + (long) BYTES_PER_CELL * schema.columns().size();
  }

  /** About what a row takes whose encoded size is no longer known. */
  static long bytesOf(@Nullable Object[] row) {
    return bytesOf(row, lengthOf(Arrays.asList(row)));
  }

  private static long lengthOf(@Nullable Object value) {
    if (value instanceof List<?> values) {
      return values.stream().mapToLong(RoundLimits::lengthOf).sum();
    }
    if (value instanceof String text) {
      return text.length();
    }
    return value instanceof byte[] bytes ? bytes.length : 0;
  }

  /** The size of the next round, which is smaller while other tasks are busy too. */
  long nextRoundBytes() {
    MemoryAllowance allowance = MemoryAllowance.current();
    allowance.renew();
    return Math.min(maxBytes, MemoryAllowance.roundBytes(allowance.bytes()));
  }

  void checkRunning() {
    if (stopped.getAsBoolean()) {
      throw new CancellationException();
    }
  }
}
