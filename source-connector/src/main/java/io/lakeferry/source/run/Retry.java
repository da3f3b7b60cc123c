package io.lakeferry.source.run;

import io.lakeferry.common.Backoff;
import io.lakeferry.source.database.UnavailableException;
import io.lakeferry.source.metrics.SourceMetrics;
import org.apache.kafka.connect.errors.ConnectException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Backs off from something that needs the database while the database is away. */
public final class Retry {
  private static final Logger LOG = LoggerFactory.getLogger(Retry.class);

  private final String action;
  private final Backoff backoff;
  private final SourceMetrics metrics;

  /** The action completes "Cannot ...". */
  public Retry(TaskContext context, String action) {
    this.action = action;
    this.metrics = context.metrics();
    this.backoff = new Backoff(context.clock(), context.settings().retryTimeoutMs());
  }

  public boolean mayTry() {
    return backoff.mayTry();
  }

  public void succeeded() {
    backoff.succeeded();
  }

  /** Schedules another attempt, or throws if none can help or the time for them is up. */
  public void failed(RuntimeException failure) {
    if (!(failure instanceof UnavailableException)) {
      throw failure;
    }
    if (backoff.exhausted()) {
      throw new ConnectException(
          "Cannot %s, and retry.timeout.ms has passed: %s Restart the task once that is fixed."
              .formatted(action, failure.getMessage()),
          failure);
    }
    metrics.retried();
    LOG.warn(
        "Cannot {}; trying again in {} ms: {}", action, backoff.failed(), failure.getMessage());
  }
}
