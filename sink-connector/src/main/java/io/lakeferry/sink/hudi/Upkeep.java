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
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compacts and cleans after commits. A failure here loses nothing, and the next commit tries again.
 */
final class Upkeep {
  private static final Logger LOG = LoggerFactory.getLogger(Upkeep.class);

  private final TableContext table;
  private final String mode;
  private final int deltaCommits;
  private final Executor background;
  private volatile CompletableFuture<?> running = CompletableFuture.completedFuture(true);
  private volatile boolean stopped;

  Upkeep(TableContext table, String mode, int deltaCommits, Executor background) {
    this.table = table;
    this.mode = mode;
    this.deltaCommits = deltaCommits;
    this.background = background;
  }

  void afterCommit() {
    if (table.type() == TableType.MERGE_ON_READ && !mode.equals("off") && running.isDone()) {
      attempt("compact", this::compactIfDue);
    }
    attempt("clean", table.timeline()::tidy);
  }

  /**
   * The plan is made on the committing thread, so that it never takes the instant of a commit under
   * way.
   */
  private void compactIfDue() {
    Head head = table.timeline().head();
    if (head.layout().isEmpty()
        || (head.deltaCommits() < deltaCommits && head.compacting().isEmpty())) {
      return;
    }
    Layout layout = Layout.fromJson(head.layout().get());
    Executor executor = mode.equals("inline") ? Runnable::run : background;
    table
        .timeline()
        .planCompaction()
        .ifPresent(
            plan ->
                running =
                    CompletableFuture.runAsync(
                        () -> attempt("compact", () -> compact(plan, layout)), executor));
  }

  private void compact(Compaction plan, Layout layout) {
    checkRunning();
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

  private void attempt(String action, Runnable work) {
    try {
      work.run();
    } catch (CancellationException e) {
      LOG.debug("The next owner of lake table {} will {} it", table.name(), action);
    } catch (RuntimeException e) {
      LOG.warn(
          "Cannot {} lake table {}; trying again after the next commit", action, table.name(), e);
    }
  }

  void awaitCompaction() {
    running.exceptionally(failure -> null).join();
  }

  void stop() {
    stopped = true;
    awaitCompaction();
  }
}
