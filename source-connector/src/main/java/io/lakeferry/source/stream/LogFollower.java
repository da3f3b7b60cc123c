package io.lakeferry.source.stream;

import io.lakeferry.common.model.TableId;
import io.lakeferry.source.database.ChangeStream;
import io.lakeferry.source.database.Database;
import io.lakeferry.source.database.LogEvent;
import io.lakeferry.source.database.LogGapException;
import io.lakeferry.source.database.ResumePoint;
import io.lakeferry.source.database.UnavailableException;
import io.lakeferry.source.metrics.LogLag;
import io.lakeferry.source.settings.SourceSettings;
import io.lakeferry.source.table.LeaderContext;
import io.lakeferry.source.table.LeaderOutput;
import io.lakeferry.source.table.SelectedTables;
import io.lakeferry.source.table.SyncLoop;
import io.lakeferry.source.task.DatabaseRetry;
import io.lakeferry.source.task.IntervalTimer;
import io.lakeferry.source.task.PeriodicJob;
import io.lakeferry.source.task.TaskContext;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The leader's loop in {@code cdc} mode. It reads the log into pages, and reconnects after an
 * outage or a gap. Between transactions it advances the tables' life cycles and moves the offset.
 */
public final class LogFollower implements SyncLoop {
  private static final Logger LOG = LoggerFactory.getLogger(LogFollower.class);
  private static final Duration WAIT = Duration.ofMillis(10);
  private static final int EVENTS_PER_STEP = 2000;
  private static final long MAX_BUFFERED_BYTES = 8L << 20;

  private final TaskContext context;
  private final LeaderContext leader;
  private final LeaderOutput output;
  private final LogLag lag;
  private final SelectedTables<LogSync> tables;
  private final RowNormalizer normalizer;
  private final CatalogGate gate;
  private final DatabaseRetry retry;
  private final IntervalTimer heartbeat;
  private final PeriodicJob<LogLag.TimedMark> marks;

  /** The tables that the open transaction has changed. */
  private final Set<TableChanges> touched = new LinkedHashSet<>();

  private long bufferedBytes;
  private @Nullable ChangeStream stream;
  private @Nullable String gap;
  private boolean catalogRead;
  private boolean inTransaction;

  public LogFollower(LeaderContext leader) {
    this.leader = leader;
    this.context = leader.context();
    this.output = leader.output();
    this.lag = context.metrics().lag();
    Database database = context.database();
    SourceSettings settings = context.settings();
    this.tables = new SelectedTables<>(leader, LogSync::new, database.catalog()::list);
    this.normalizer =
        new RowNormalizer(
            settings.topicPrefix(),
            // Validation refuses more for envelopes, and a profile must not bring them back.
            settings.envelopes().enabled() ? 1 : context.columns().normalizeWorkers(),
            this::mapping,
            this::take);
    this.gate =
        new CatalogGate(context, () -> tables.all().flatMap(LogSync::followedIdentity).toList());
    this.retry = new DatabaseRetry(context, "follow the database's log");
    this.heartbeat = new IntervalTimer(context.clock(), settings.heartbeatIntervalMs());
    this.marks =
        new PeriodicJob<>(
            context,
            leader.control(),
            "write a heartbeat",
            settings.heartbeatIntervalMs(),
            () -> new LogLag.TimedMark(leader.now(), database.log().mark()));
    context.stalls().expectLogEvery(settings.heartbeatIntervalMs(), lag::advancedAt);
  }

  @Override
  public boolean step() {
    if (!retry.mayTry()) {
      return false;
    }
    try {
      if (leader.scheduler().holdsLog()) {
        waitForLoads();
        return false;
      }
      ChangeStream open = stream != null ? stream : connect();
      read(open);
      normalizer.drain();
      if (!inTransaction) {
        betweenTransactions(open);
      }
    } catch (UnavailableException e) {
      disconnect();
      retry.failed(e);
    } catch (LogGapException e) {
      disconnect();
      gap = String.valueOf(e.getMessage());
      retry.failed(new UnavailableException(gap, e));
    }
    return !gate.holds();
  }

  /**
   * Leaves the changes in the log while loads send envelopes, so that they follow every loaded row.
   * Loads begin between transactions, and the offset stays there.
   */
  private void waitForLoads() {
    readCatalogOnce();
    if (stream != null) {
      LOG.info("The changes of all tables wait in the log until the loads under way are in Kafka");
    }
    if (heartbeat.elapsed() || stream != null) {
      tables.seal(true);
      bufferedBytes = 0;
    }
    closeStream();
  }

  /** A table that is no longer selected has to leave the offset before the position moves. */
  private void readCatalogOnce() {
    if (!catalogRead) {
      tables.observe(context.database().catalog().list());
      catalogRead = true;
    }
  }

  private ChangeStream connect() {
    leader.checkIdentity();
    context.database().log().checkServer(output.point());
    if (gap != null) {
      beginEpoch(gap);
      gap = null;
    }
    readCatalogOnce();
    stream = context.database().log().open(output.point());
    return stream;
  }

  private void beginEpoch(String cause) {
    if (context.offsets().stream().filter(stored -> stored.run() > output.run().id()).isPresent()) {
      throw new ConnectException(
          "A later run of this task has taken over the log. If none is running, restart the task.");
    }
    ResumePoint start = context.database().log().establish();
    LOG.error("The log has a gap, so every table needs a reload. {}", cause);
    tables.all().forEach(table -> table.restart("the log has a gap (" + cause + ")"));
    output.beginEpoch(start);
  }

  /** Ends after a commit if one is near, since most work has to wait for one. */
  private void read(ChangeStream open) {
    long deadline = context.clock().millis() + WAIT.toMillis();
    for (int events = 0; events < EVENTS_PER_STEP; events++) {
      LogEvent event = gate.poll(open, WAIT);
      if (event == null) {
        return;
      }
      normalizer.add(event);
      if (event instanceof LogEvent.Committed
          && (events >= EVENTS_PER_STEP / 2 || context.clock().millis() >= deadline)) {
        return;
      }
    }
  }

  private void take(LogEvent event, RowNormalizer.@Nullable EncodedChange encoded) {
    if (event instanceof LogEvent.OfTable change) {
      inTransaction = true;
      route(change, encoded);
    } else if (event instanceof LogEvent.Committed committed) {
      if (inTransaction) {
        lag.readUpTo(committed.at() / 1000);
      }
      lag.reached(committed.position());
      inTransaction = false;
      // An audit may find the database away, and then no table must have committed.
      touched.forEach(TableChanges::audit);
      touched.forEach(table -> table.commit(committed.position(), committed.at()));
      touched.clear();
      output.moveTo(committed.point());
      retry.succeeded();
    }
  }

  private void route(LogEvent.OfTable event, RowNormalizer.@Nullable EncodedChange encoded) {
    LogSync table = tables.get(event.table());
    if (table != null) {
      if (touched.add(table.changes())) {
        table.checkAgainst(gate.reading());
      }
      bufferedBytes += table.changes().accept(event, encoded);
      if (bufferedBytes > MAX_BUFFERED_BYTES) {
        tables.all().forEach(LogSync::flush);
        bufferedBytes = 0;
      }
    }
  }

  /** The mapping that the table's next row will probably have. */
  private @Nullable LogRowMapping mapping(TableId id) {
    LogSync table = tables.get(id);
    return table == null ? null : table.changes().mapping();
  }

  private void betweenTransactions(ChangeStream open) {
    Optional<LogLag.TimedMark> mark = marks.poll();
    mark.ifPresent(lag::marked);
    mark.map(LogLag.TimedMark::position).ifPresent(output::marked);
    boolean beat = heartbeat.elapsed();
    if (tables.step(beat)) {
      bufferedBytes = 0;
    }
    if (beat) {
      releaseStored(open);
    }
  }

  private void releaseStored(ChangeStream open) {
    // Another run's offset may be ahead of this one's position, from which it has to reconnect.
    context.offsets().stream()
        .filter(stored -> stored.run() == output.run().id() && stored.epoch() == output.epoch())
        .ifPresent(stored -> open.release(stored.point()));
  }

  private void disconnect() {
    normalizer.discard();
    touched.forEach(TableChanges::rollback);
    touched.clear();
    inTransaction = false;
    closeStream();
  }

  /**
   * Connect has just stored its last offsets. Without this, the next run would read all that again.
   */
  @Override
  public void finish() {
    try {
      if (stream != null) {
        releaseStored(stream);
      }
    } catch (RuntimeException e) {
      LOG.debug("Cannot release the log before the task stops", e);
    }
  }

  @Override
  public void close() {
    normalizer.close();
    closeStream();
  }

  private void closeStream() {
    gate.discard();
    if (stream != null) {
      stream.close();
      stream = null;
    }
  }
}
