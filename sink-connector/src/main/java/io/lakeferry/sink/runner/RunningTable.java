package io.lakeferry.sink.runner;

import io.lakeferry.common.model.TableId;
import io.lakeferry.sink.input.InputSession;
import io.lakeferry.sink.input.SinkContext;
import io.lakeferry.sink.write.TableWriter;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * An open table. It moves the session's batches to the writer, and starts upkeep, when those are
 * due. The intervals count from the lake's last commit and not from the task's start, or frequent
 * restarts would put both off for ever.
 */
final class RunningTable implements TableRunner.RunnerState {
  /** An overdue commit waits this long, so that it holds more than the first poll's records. */
  private static final long MIN_COMMIT_WAIT_MS = 1000;

  /** It need not wait that long once no record has come for this time. */
  private static final long QUIET_MS = 200;

  /** Upkeep waits for longer, so that a task's overdue commits go first. */
  private static final long MIN_UPKEEP_WAIT_MS = 10_000;

  final InputSession session;
  final TableWriter writer;
  private final InstantSource clock;
  private final long batchMaxBytes;
  private final long commitIntervalMs;
  private final long upkeepIntervalMs;
  private final long startedAt;
  private @Nullable Long lastCutAt;
  private long nextUpkeepAt;
  private boolean hasNewRecords;
  private long heardAt;

  RunningTable(
      SinkContext context,
      TableId source,
      InputSession session,
      TableWriter writer,
      @Nullable Long lastCommitAt) {
    this.session = session;
    this.writer = writer;
    this.clock = context.clock();
    this.batchMaxBytes = context.settings().batchMaxBytes();
    this.commitIntervalMs = context.settings().commitIntervalMs();
    this.upkeepIntervalMs = context.settings().upkeep(source).idleIntervalMs();
    this.startedAt = clock.millis();
    this.lastCutAt = lastCommitAt == null ? null : Math.min(lastCommitAt, startedAt);
    this.nextUpkeepAt = dueAt(startedAt, upkeepIntervalMs, MIN_UPKEEP_WAIT_MS);
  }

  void accept(SinkRecord record) {
    hasNewRecords = true;
    session.accept(record);
    if (session.batchBytes() >= batchMaxBytes) {
      cutBatch();
    }
  }

  /** Runs after each poll's records. Returns a failure after which the table is opened again. */
  Optional<Throwable> tick() {
    heardAt = hasNewRecords ? clock.millis() : heardAt;
    hasNewRecords = false;
    for (var next = writer.nextFailure(); next.isPresent(); next = writer.nextFailure()) {
      if (!next.get().isRefusal()) {
        return Optional.of(next.get().cause());
      }
      session.refused(next.get());
    }
    Optional<Throwable> failure = session.tick();
    if (failure.isPresent()) {
      return failure;
    }
    if (writer.commits() == 0 && isCommitDue() && session.isBatchReady()) {
      cutBatch();
    }
    if (clock.millis() >= nextUpkeepAt) {
      nextUpkeepAt = clock.millis() + upkeepIntervalMs;
      if (session.ownsLakeTable()) {
        writer.upkeep();
      }
    }
    return Optional.empty();
  }

  private boolean isCommitDue() {
    Long oldestChange = session.waitingSince();
    long since = oldestChange == null ? startedAt : Math.min(oldestChange, startedAt);
    long minWaitMs = clock.millis() - heardAt >= QUIET_MS ? 0 : MIN_COMMIT_WAIT_MS;
    return clock.millis() >= dueAt(since, commitIntervalMs, minWaitMs);
  }

  /** The end of an interval from the last commit, or from {@code since} if there has been none. */
  private long dueAt(long since, long intervalMs, long minWaitMs) {
    long end = (lastCutAt == null ? since : lastCutAt) + Math.min(intervalMs, Long.MAX_VALUE / 2);
    return Math.max(end, startedAt + Math.min(intervalMs, minWaitMs));
  }

  void cutBatch() {
    if (session.cutBatch()) {
      lastCutAt = clock.millis();
    }
  }

  @Override
  public CompletableFuture<?> close() {
    session.close();
    return writer.stop();
  }
}
