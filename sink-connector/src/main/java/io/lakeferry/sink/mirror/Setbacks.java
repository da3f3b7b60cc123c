package io.lakeferry.sink.mirror;

import io.lakeferry.common.Backoff;
import io.lakeferry.common.model.TableId;
import io.lakeferry.sink.lake.ConflictException;
import io.lakeferry.sink.work.WorkDirFullException;
import org.apache.kafka.connect.errors.ConnectException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides whether a table's failure in the lake is worth another try. */
public final class Setbacks {
  private static final Logger LOG = LoggerFactory.getLogger(Setbacks.class);

  private Setbacks() {}

  /**
   * Puts off the next try.
   *
   * @throws ConnectException if there is to be none
   */
  public static void backOff(Backoff backoff, TableId table, Throwable cause) {
    if (cause instanceof Error || cause instanceof WorkDirFullException) {
      throw new ConnectException("Cannot write table " + table + ": " + cause, cause);
    }
    if (backoff.exhausted()) {
      throw new ConnectException(
          "Cannot write table %s, and retry.timeout.ms has passed: %s. Restart the task once that is fixed."
              .formatted(table, cause),
          cause);
    }
    long delay = backoff.failed();
    if (cause instanceof ConflictException) {
      LOG.info(
          "Another writer changed table {}; going on from its progress in {} ms: {}",
          table,
          delay,
          cause.getMessage());
    } else {
      LOG.warn(
          "Cannot write table {}; going on from the lake's progress in {} ms", table, delay, cause);
    }
  }
}
