package io.lakeferry.source.load;

import io.lakeferry.common.chunk.ChunkPlan;
import io.lakeferry.source.database.Database;
import io.lakeferry.source.offset.Offsets;
import io.lakeferry.source.run.Interval;
import io.lakeferry.source.run.TaskContext;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Waits out the transactions that a load's chunks must see, then splits the table. */
final class Planner {
  private static final Logger LOG = LoggerFactory.getLogger(Planner.class);
  private static final long CHECK_INTERVAL_MS = 200;
  private static final long REPORT_INTERVAL_MS = 60_000;

  private final Database database;
  private final LoadOrder order;
  private final Interval check;
  private final Interval report;
  private @Nullable Set<String> awaited;

  Planner(TaskContext context, LoadOrder order) {
    this.database = context.database();
    this.order = order;
    this.check = new Interval(context.clock(), CHECK_INTERVAL_MS);
    this.report = new Interval(context.clock(), REPORT_INTERVAL_MS);
    report.restart();
  }

  boolean due() {
    return check.elapsed();
  }

  /** The plan, or empty while a transaction that was open at the first call still is. */
  Optional<ChunkPlan> tryPlan() {
    if (awaited == null) {
      awaited = new HashSet<>(order.openWriters(database));
    }
    if (!awaited.isEmpty()) {
      awaited.retainAll(order.openWriters(database));
    }
    if (awaited.isEmpty()) {
      return Optional.of(Offsets.storable(order.plan(database)));
    }
    if (report.elapsed()) {
      LOG.warn(
          "The load of {} waits for these transactions, which wrote to it, to end: {}",
          order.table(),
          awaited);
    }
    return Optional.empty();
  }
}
