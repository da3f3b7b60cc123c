package io.lakeferry.sink.hudi;

import io.lakeferry.sink.hudi.timeline.Compaction;
import io.lakeferry.sink.hudi.timeline.Head;
import io.lakeferry.sink.hudi.timeline.Slice;
import io.lakeferry.sink.hudi.timeline.StagedFile;
import io.lakeferry.sink.lake.TableType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Compacts a merge-on-read table. A failure loses nothing, and the next commit tries again. */
final class Compactor {
  private static final Logger LOG = LoggerFactory.getLogger(Compactor.class);

  private final TableContext table;
  private final String mode;
  private final int deltaCommits;
  private final Executor background;
  private volatile @Nullable FutureTask<Boolean> latest;
  private volatile boolean stopped;

  Compactor(TableContext table, String mode, int deltaCommits, Executor background) {
    this.table = table;
    this.mode = mode;
    this.deltaCommits = deltaCommits;
    this.background = background;
  }

  /**
   * The plan is made on the committing thread, so that it never takes the instant of a commit under
   * way.
   */
  void startIfDue() {
    FutureTask<Boolean> earlier = latest;
    if (table.type() != TableType.MERGE_ON_READ || (earlier != null && !earlier.isDone())) {
      return;
    }
    Head head = table.timeline().head();
    // A plan that is left over is finished even with compaction off, as it holds back cleaning.
    if (!head.compacting().isEmpty()
        || (!mode.equals("off") && head.deltaCommits() >= deltaCommits)) {
      table.timeline().planCompaction().ifPresent(this::start);
    }
  }

  private void start(Compaction plan) {
    FutureTask<Boolean> work = new FutureTask<>(() -> attempt(plan), true);
    latest = work;
    if (mode.equals("inline")) {
      work.run();
    } else {
      background.execute(work);
    }
  }

  private void attempt(Compaction plan) {
    try {
      checkRunning();
      // Read after the plan was made, so that it has every column of the plan's files, whoever
      // wrote them.
      table
          .timeline()
          .head()
          .layout()
          .map(Layout::fromJson)
          .ifPresent(layout -> compact(plan, layout));
    } catch (CancellationException e) {
      LOG.debug("The next owner of lake table {} will compact it", table.name());
    } catch (RuntimeException | Error e) {
      LOG.warn("Cannot compact lake table {}; trying again after the next commit", table.name(), e);
    }
  }

  private void compact(Compaction plan, Layout layout) {
    Path staging = table.timeline().newStagingFolder();
    try {
      FileMaker maker = new FileMaker(table, layout, staging, plan.instant());
      List<StagedFile> files = new ArrayList<>();
      for (Slice slice : plan.slices()) {
        try (BaseFile base = maker.nextVersion(slice)) {
          for (StoredPiece piece : new FileGroup(table, slice).pieces()) {
            piece.readLive(
                layout.withRowMeta(),
                (position, cells) -> {
                  checkRunning();
                  base.rows().copy(cells, false);
                });
          }
          files.add(base.finish());
        }
      }
      table.timeline().completeCompaction(plan, files);
    } finally {
      table.timeline().discard(staging);
    }
  }

  private void checkRunning() {
    if (stopped) {
      throw new CancellationException();
    }
  }

  /** One that is still queued runs here, rather than wait for other tables' compactions. */
  void finish() {
    FutureTask<Boolean> work = latest;
    if (work != null) {
      work.run();
      try {
        work.get();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      } catch (ExecutionException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  void stop() {
    stopped = true;
    finish();
  }
}
