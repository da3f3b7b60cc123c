package io.lakeferry.sink.iceberg;

import io.lakeferry.sink.lake.LakeName;
import io.lakeferry.sink.lake.TableState;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;

/**
 * Publishes changes that leave rows and progress as they are, and only on the expected progress.
 */
record UpkeepCommit(LakeName name, CatalogEntry entry, EditLedger ledger, TableState expected) {

  /** The table as it is now, unless another writer has moved its progress. */
  Optional<StagedTable> load() {
    return entry.load().filter(this::isExpected);
  }

  /** The same, but certain to be what the catalog has. */
  Optional<StagedTable> reload() {
    return entry.reload().filter(this::isExpected);
  }

  private boolean isExpected(StagedTable table) {
    return MirrorProperties.state(name, table).equals(expected);
  }

  /** Marks a snapshot as ours, and as being of the same rows as the last. */
  static void commitWithProgress(SnapshotUpdate<?> update, StagedTable staged) {
    String progress = staged.current().property(MirrorProperties.PROGRESS, "");
    update.set(MirrorProperties.PROGRESS, MirrorProperties.summary(progress));
    ManifestPool.commit(update);
  }

  /**
   * Stages snapshots on exactly this version and swaps them in. The edits end either way, and their
   * files go unless the table refers to them or may come to.
   *
   * @return the new version, or nothing if someone else got there first
   */
  Optional<StagedTable> publish(
      StagedTable base, List<EditFiles> edits, Consumer<StagedTable> snapshots) {
    EditFiles first = edits.get(0);
    StagedTable staged = first.stage(base.real(), base.current());
    boolean mayHaveLanded = false;
    try {
      if (!edits.stream().allMatch(edit -> edit.mayCommit(base.current()))) {
        return Optional.empty();
      }
      snapshots.accept(staged);
      TableMetadata made = staged.current();
      Map<String, String> stamp = ledger.stamp(edits.stream().map(EditFiles::id).toList(), made);
      staged.commit(made, TableMetadata.buildFrom(made).setProperties(stamp).build());
      mayHaveLanded = true;
      try {
        entry.swap(base.current(), staged);
      } catch (RuntimeException failure) {
        // Even a refusal can be the answer to a repeat of a request that won.
        Landing landing = Landing.after(failure, staged, entry.reload());
        if (landing != Landing.LANDED) {
          mayHaveLanded = landing == Landing.UNKNOWN;
          if (failure instanceof CommitFailedException) {
            return Optional.empty();
          }
          throw failure;
        }
      }
      return Optional.of(staged);
    } finally {
      edits.forEach(EditFiles::end);
      if (!mayHaveLanded) {
        staged.metadataFiles().forEach(first::delete);
        edits.forEach(EditFiles::deleteAll);
      }
    }
  }
}
