package io.lakeferry.sink.hudi.timeline;

import io.lakeferry.common.TableException;
import io.lakeferry.common.model.TableId;
import io.lakeferry.sink.hudi.HudiSettings;
import io.lakeferry.sink.lake.LakeName;
import io.lakeferry.sink.lake.Progress;
import io.lakeferry.sink.lake.TableState;
import io.lakeferry.sink.lake.TableType;
import io.lakeferry.sink.work.TableLock;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.hudi.storage.HoodieStorage;

/** The timeline of a table on a local or mounted file system. */
public final class HudiTimeline implements Timeline {
  private static final Duration LOCK_PATIENCE = Duration.ofSeconds(30);

  private final TableFolder table;
  private final HudiLibrary hudi;
  private final Duration lockPatience;
  private final InstantTimes times = new InstantTimes();
  private final SnapshotReader reader;
  private final Staging staging;
  private final Committer committer;
  private final Upkeep upkeep;

  /** This touches no file. */
  public HudiTimeline(HudiSettings settings, LakeName name, TableId source) {
    this(settings, name, source, LOCK_PATIENCE);
  }

  HudiTimeline(HudiSettings settings, LakeName name, TableId source, Duration lockPatience) {
    this.lockPatience = lockPatience;
    TableType type = settings.sink().tableType(source);
    table = TableFolder.at(name, settings.tablePath(name));
    hudi = new HudiLibrary(settings.hadoopProperties());
    reader = new SnapshotReader(table, type, settings.basePath(), hudi);
    staging = new Staging(table);
    committer = new Committer(table, type, hudi, reader, times);
    upkeep = new Upkeep(table, settings, source, hudi, reader, times);
  }

  /** The table's file system, for Hudi's readers and writers. */
  public HoodieStorage storage() {
    return hudi.storage();
  }

  @Override
  public Head head() {
    Head head = attempt("read", () -> reader.read().head());
    // A table that is being exchanged, or whose writer died at that, only seems to be missing.
    return Files.exists(table.former()) ? lockedGet("read", () -> reader.read().head()) : head;
  }

  @Override
  public Path newStagingFolder() {
    return attempt(
        "written",
        () -> {
          // A first load that keeps dying never gets as far as tidying.
          staging.sweep();
          return staging.create();
        });
  }

  @Override
  public void discard(Path stagingFolder) {
    staging.discard(stagingFolder);
  }

  @Override
  public String newInstant() {
    return attempt("read", () -> times.after(actions().latest()));
  }

  @Override
  public boolean isFree(String instant) {
    return attempt("read", () -> actions().isFree(instant));
  }

  private Actions actions() throws IOException {
    // What is no table is refused when it is read or committed to.
    return Files.isDirectory(table.timeline()) ? Actions.of(table) : new Actions(List.of());
  }

  @Override
  public void commit(Write write, TableState expected, Progress next) {
    locked("committed to", () -> committer.commit(write, expected, next));
  }

  @Override
  public void drop(List<Slice> slices, TableState expected) {
    locked("cleaned", () -> committer.drop(slices, expected));
  }

  @Override
  public Optional<Compaction> planCompaction() {
    return lockedGet("compacted", committer::planCompaction);
  }

  @Override
  public void completeCompaction(Compaction compaction, List<StagedFile> files) {
    locked("compacted", () -> committer.completeCompaction(compaction, files));
  }

  @Override
  public void tidy() {
    boolean due =
        attempt(
            "cleaned",
            () -> {
              staging.sweep();
              return upkeep.isDue(reader.read());
            });
    if (due) {
      locked(
          "cleaned",
          () -> {
            Snapshot now = reader.read();
            if (upkeep.isDue(now)) {
              upkeep.run(committer.recover(now));
            }
          });
    }
  }

  @Override
  public void close() {
    staging.discardAll();
  }

  private void locked(String verb, Step step) {
    lockedGet(
        verb,
        () -> {
          step.run();
          return true;
        });
  }

  private <T> T lockedGet(String verb, Query<T> query) {
    return attempt(
        verb,
        () -> {
          Disk.createFolder(table.own());
          TableLock lock = TableLock.acquire(table.own(), lockPatience);
          try (lock) {
            table.settleExchange();
            return query.get();
          }
        });
  }

  private <T> T attempt(String verb, Query<T> query) {
    try {
      return query.get();
    } catch (AtomicMoveNotSupportedException e) {
      throw new TableException(
          "%s is not on the same file system as %s, where its files are prepared. Mount or link the folder above it instead."
              .formatted(table, table.own()),
          e);
    } catch (IOException e) {
      throw new UncheckedIOException("%s could not be %s: %s".formatted(table, verb, e), e);
    }
  }

  private interface Step {
    void run() throws IOException;
  }

  private interface Query<T> {
    T get() throws IOException;
  }
}
