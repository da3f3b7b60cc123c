package io.lakeferry.source;

import io.lakeferry.source.load.ChunkAssignment;
import io.lakeferry.source.load.ChunkScheduler;
import io.lakeferry.source.load.LoadWatcher;
import io.lakeferry.source.load.RecordDelivery;
import io.lakeferry.source.offset.StreamOffset;
import io.lakeferry.source.pass.PassRunner;
import io.lakeferry.source.stream.LogFollower;
import io.lakeferry.source.table.LeaderContext;
import io.lakeferry.source.table.ModeSwitch;
import io.lakeferry.source.table.SyncLoop;
import io.lakeferry.source.task.DatabaseRetry;
import io.lakeferry.source.task.JobRunner;
import io.lakeferry.source.task.TaskContext;
import io.lakeferry.source.task.TaskRun;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The main loop of a source task, free of Connect and of threads so that a simulation can drive it.
 * Task 0 leads: it runs the tables' life cycles. Every task reads chunks.
 */
public final class SourceLoop implements AutoCloseable {
  private final TaskContext context;
  private final RecordDelivery delivery;
  private final ChunkAssignment share;
  private final Executor control;
  private final ModeSwitch mode;
  private final ChunkScheduler scheduler;
  private final LoadWatcher watcher;
  private final DatabaseRetry retry;
  private @Nullable SyncLoop leading;

  /**
   * Reads the stored offsets, and contacts nothing else yet.
   *
   * @param control runs short database calls, one at a time
   * @param readers runs as many queries at once as the share allows
   */
  public SourceLoop(
      TaskContext context,
      RecordDelivery delivery,
      ChunkAssignment share,
      Executor control,
      Executor readers) {
    this.context = context;
    this.delivery = delivery;
    this.share = share;
    this.control = control;
    Optional<StreamOffset> stored = context.offsets().stream();
    TaskRun run =
        new TaskRun(context.clock(), stored.map(StreamOffset::run).orElse(0L), share.task());
    this.mode = new ModeSwitch(context, run, stored);
    this.scheduler = new ChunkScheduler(context, delivery, run, share, readers);
    this.watcher = new LoadWatcher(context, delivery, scheduler);
    this.retry = new DatabaseRetry(context, "reach the database");
  }

  /** Does what is due. Returns false if the caller should pause before the next step. */
  public boolean step() {
    boolean waited = false;
    if (!share.leads()) {
      watcher.step();
    } else if (leading != null) {
      waited = leading.step();
    } else {
      retry.attempt(this::takeLead);
    }
    scheduler.step();
    return waited;
  }

  private void takeLead() {
    if (mode.ready()) {
      LeaderContext leader =
          new LeaderContext(
              context, delivery, mode.start(delivery), new JobRunner(control), scheduler);
      leading =
          context.settings().passes().followsLog()
              ? new LogFollower(leader)
              : new PassRunner(leader);
    }
  }

  /** See {@link SyncLoop#finish}. */
  public void finish() {
    if (leading != null) {
      leading.finish();
    }
  }

  @Override
  public void close() {
    if (leading != null) {
      leading.close();
    }
  }
}
