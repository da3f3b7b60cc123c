package io.lakeferry.sink.mirror;

import io.lakeferry.common.Backoff;
import io.lakeferry.common.Causes;
import io.lakeferry.common.model.TableId;
import io.lakeferry.sink.lake.ConflictException;
import io.lakeferry.sink.metrics.SinkTableMetrics;
import io.lakeferry.sink.work.WorkDirFullException;
import java.nio.file.AccessDeniedException;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.kafka.connect.errors.ConnectException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides whether a table's failure in the lake is worth another try. */
public final class Setbacks {
  private static final Logger LOG = LoggerFactory.getLogger(Setbacks.class);
  private static final Pattern SECRET =
      Pattern.compile(
          "(?i)(?<=(password|secret|token|signature|credential)=)[^&;\\s]+|(?<=://)[^/@\\s]+(?=@)");

  private Setbacks() {}

  /**
   * Puts off the next try, and gives the metrics the reason.
   *
   * @throws ConnectException if there is to be none
   */
  public static void backOff(
      Backoff backoff, TableId table, Throwable cause, SinkTableMetrics metrics) {
    // One conflict is what a rebalance costs. Only a row of them holds the table up.
    boolean routine = cause instanceof ConflictException && !backoff.failing();
    metrics.failed(routine ? null : describe(table, cause));
    if (cause instanceof Error || cause instanceof WorkDirFullException) {
      throw new ConnectException("Cannot write table " + table + ": " + cause, cause);
    }
    if (backoff.exhausted()) {
      throw new ConnectException(
          "%s The sink has given up, as retry.timeout.ms has passed. Restart the task once that is fixed."
              .formatted(describe(table, cause)),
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
          "Cannot write table {}; going on from the lake's progress in {} ms. {}",
          table,
          delay,
          remedy(table, cause),
          cause);
    }
  }

  /** One line, without the passwords that a driver may quote from a URL. */
  private static String describe(TableId table, Throwable failure) {
    Throwable root = Causes.of(failure).reduce((outer, inner) -> inner).orElse(failure);
    String what = brief(failure);
    if (!what.contains(String.valueOf(root.getMessage())) && !root.equals(failure)) {
      what += " (" + brief(root) + ")";
    }
    return "Cannot write table %s: %s. %s".formatted(table, what, remedy(table, failure));
  }

  private static String brief(Throwable failure) {
    String message = Objects.requireNonNullElse(failure.getMessage(), "");
    String line = SECRET.matcher(message).replaceAll("***").replaceAll("\\s+", " ");
    return (failure.getClass().getSimpleName() + ": " + line).replaceFirst("[.: ]+$", "");
  }

  private static String remedy(TableId table, Throwable failure) {
    if (failure instanceof ConflictException) {
      return "Stop whatever else writes to its lake table, such as a second sink.";
    }
    if (Causes.find(failure, AccessDeniedException.class).isPresent()) {
      return "Let the worker's user read and write that path.";
    }
    return "Check that the catalog and the storage answer, have room, and let this sink write; nothing is lost meanwhile."
        + " If files of the lake table are gone, restore them, or drop that table and load %s again."
            .formatted(table);
  }
}
