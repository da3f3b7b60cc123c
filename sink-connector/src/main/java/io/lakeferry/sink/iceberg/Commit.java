package io.lakeferry.sink.iceberg;

import io.lakeferry.sink.lake.ConflictException;
import io.lakeferry.sink.lake.LakeName;
import io.lakeferry.sink.lake.Progress;
import io.lakeferry.sink.lake.TableState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.jspecify.annotations.Nullable;

/**
 * Publishes a draft in one step. Each attempt checks its conditions against one version of the
 * table, and asks the catalog to swap exactly that version. REST catalogs compare only the current
 * snapshot, which is why every commit makes one, even if no row has changed.
 */
final class Commit {
  private static final int ATTEMPTS = 5;

  private final CatalogEntry catalog;
  private final Draft draft;
  private final LakeName name;
  private final EditFiles files;
  private final DeleteWriter deleteWriter;
  private final @Nullable Upkeep upkeep;
  private final int formatVersion;
  private boolean mayHaveLanded;
  private boolean rebased;
  private long sequenceBefore;

  /** Only a copy-on-write commit has an upkeep. */
  Commit(
      CatalogEntry catalog,
      Draft draft,
      EditFiles files,
      DeleteWriter deleteWriter,
      @Nullable Upkeep upkeep) {
    this.upkeep = upkeep;
    this.catalog = catalog;
    this.draft = draft;
    this.name = draft.layout().table();
    this.files = files;
    this.deleteWriter = deleteWriter;
    this.formatVersion = Math.max(2, draft.start().current().formatVersion());
  }

  /** Whether the table refers, or may yet come to refer, to the edit's files. */
  boolean mayHaveLanded() {
    return mayHaveLanded;
  }

  /** Whether the snapshot follows one that the edit did not know. */
  boolean wasRebased() {
    return rebased;
  }

  /** The last sequence number that is not of this commit. */
  long sequenceBefore() {
    return sequenceBefore;
  }

  /** Returns the table as the commit left it. */
  StagedTable publish(TableState expected, Progress next) {
    TableMetadata planned = draft.shaped(draft.start().current());
    widenPartitions(planned);
    List<DeleteFile> deletes = deleteWriter.write(planned, draft.thinnedFiles());
    for (int attempt = 1; ; attempt++) {
      Optional<StagedTable> existing = catalog.load();
      TableState found =
          existing.map(t -> MirrorProperties.state(name, t)).orElseGet(TableState.Vacant::new);
      if (!found.equals(expected)) {
        throw Refusals.conflict(name, "another writer has moved its progress");
      }
      TableMetadata base = existing.map(StagedTable::current).orElse(null);
      StagedTable staged = existing.isPresent() ? onTopOf(existing.get()) : asNewTable();
      try {
        checkFilesExist();
        addSnapshot(staged, deletes, next);
        swap(base, staged);
        return staged;
      } catch (CommitFailedException | AlreadyExistsException e) {
        if (mayHaveLanded) {
          throw e;
        }
        if (attempt == ATTEMPTS || base == null) {
          throw new ConflictException("Another writer got to lake table " + name + " first.", e);
        }
      } finally {
        if (!mayHaveLanded) {
          staged.metadataFiles().forEach(files::delete);
        }
      }
    }
  }

  private void widenPartitions(TableMetadata planned) {
    List<ContentFile<?>> named = new ArrayList<>(draft.addedFiles());
    List<LiveFile> old = new ArrayList<>(draft.touchedOldFiles());
    if (upkeep != null) {
      named.addAll(upkeep.written());
      old.addAll(upkeep.replaced());
    }
    for (LiveFile file : old) {
      named.add(file.data());
      named.addAll(file.deleteFiles());
    }
    named.forEach(file -> Partition.widen(file.partition(), planned.spec(file.specId())));
  }

  /**
   * Until the commit they look like orphans, which another engine may remove during a long edit.
   */
  private void checkFilesExist() {
    List<DataFile> written = new ArrayList<>(draft.addedFiles());
    if (upkeep != null) {
      written.addAll(upkeep.written());
    }
    Optional<String> missing = StoredFiles.firstMissing(draft.start().io(), written);
    if (missing.isPresent()) {
      throw Refusals.conflict(name, "someone deleted its new file " + missing.get());
    }
  }

  private StagedTable asNewTable() {
    if (draft.kind() != Draft.Kind.CREATE) {
      throw Refusals.conflict(name, "someone dropped it");
    }
    catalog.createNamespace();
    return files.stage(draft.start().real(), withLayout(draft.start().current()));
  }

  private StagedTable onTopOf(StagedTable table) {
    TableMetadata start = draft.start().current();
    TableMetadata base = table.current();
    boolean sameTable =
        draft.kind() == Draft.Kind.CREATE
            ? base.location().equals(start.location())
            : Objects.equals(base.uuid(), start.uuid());
    if (!sameTable || Math.max(2, base.formatVersion()) != formatVersion) {
      throw Refusals.conflict(name, "someone recreated or upgraded it");
    }
    if (draft.kind() == Draft.Kind.CHANGE) {
      checkStillApplies(start, table);
    } else if (draft.layout().clashesWith(base)) {
      throw Refusals.conflict(name, "its columns changed while the new version was being written");
    }
    if (!files.mayCommit(base)) {
      throw Refusals.conflict(name, "another writer has committed since this version was begun");
    }
    TableMetadata parent =
        draft.kind() == Draft.Kind.CHANGE
            ? base
            : LostFiles.withoutUnreadableRows(table.io(), base);
    return files.stage(table.real(), withLayout(parent));
  }

  private void checkStillApplies(TableMetadata start, StagedTable table) {
    TableMetadata base = table.current();
    if (!base.property(MirrorProperties.SEQUENCE, "")
            .equals(start.property(MirrorProperties.SEQUENCE, ""))
        || base.currentSchemaId() != start.currentSchemaId()) {
      throw Refusals.conflict(name, "it is no longer the version that these changes build on");
    }
    Ancestry.check(name, table);
    rebased = base.currentSnapshot().snapshotId() != start.currentSnapshot().snapshotId();
    if (rebased && !draft.dropsOldRows()) {
      checkFilesUnchanged(table);
    }
  }

  private void checkFilesUnchanged(StagedTable table) {
    Map<String, LiveFile> unconfirmed = new HashMap<>();
    draft.touchedOldFiles().forEach(file -> unconfirmed.put(file.location(), file));
    if (upkeep != null) {
      Stream.concat(upkeep.replaced().stream(), upkeep.cleared().stream())
          .forEach(file -> unconfirmed.put(file.location(), file));
    }
    Snapshots.plan(
        name,
        table,
        (data, deleteFiles) -> {
          LiveFile known = unconfirmed.get(data.location());
          if (known != null && known.hasDeleteFiles(deleteFiles)) {
            unconfirmed.remove(data.location());
          } else if (upkeep != null && !deleteFiles.isEmpty()) {
            // The commit drops every delete file, which would bring these rows back.
            throw Refusals.conflict(name, "someone deleted rows from it meanwhile");
          }
        });
    if (!unconfirmed.isEmpty()) {
      throw Refusals.conflict(name, "someone rewrote a file that these changes delete from");
    }
  }

  private TableMetadata withLayout(TableMetadata base) {
    TableMetadata shaped = draft.shaped(base);
    if (draft.kind() == Draft.Kind.CHANGE) {
      return shaped;
    }
    Map<String, String> missing = new HashMap<>(MirrorProperties.DEFAULTS);
    missing.keySet().removeAll(base.properties().keySet());
    return TableMetadata.buildFrom(shaped).setProperties(missing).build();
  }

  private void addSnapshot(StagedTable staged, List<DeleteFile> deletes, Progress next) {
    sequenceBefore = staged.current().lastSequenceNumber();
    new NewSnapshots(staged, draft).add(deletes, upkeep, next);
    TableMetadata made = staged.current();
    Map<String, String> properties =
        MirrorProperties.of(next, made.currentSnapshot().sequenceNumber(), draft.layout().keyIds());
    TableMetadata.Builder stamped = TableMetadata.buildFrom(made).setProperties(properties);
    stamped.setProperties(files.stamp(made));
    String note = draft.note().orElse(null);
    if (note != null) {
      stamped.setProperties(Map.of(MirrorProperties.NOTE, note));
    } else if (made.properties().containsKey(MirrorProperties.NOTE)) {
      stamped.removeProperties(Set.of(MirrorProperties.NOTE));
    }
    staged.commit(made, stamped.build());
  }

  private void swap(@Nullable TableMetadata base, StagedTable staged) {
    mayHaveLanded = true;
    try {
      catalog.swap(base, staged);
    } catch (RuntimeException failure) {
      // Even a refusal can be the answer to a repeat, by a client or proxy, of a request that won.
      Landing landing;
      try {
        landing = Landing.after(failure, staged, catalog.reload());
      } catch (RuntimeException lookFailed) {
        failure.addSuppressed(lookFailed);
        throw failure;
      }
      if (landing != Landing.LANDED) {
        mayHaveLanded = landing == Landing.UNKNOWN;
        throw failure;
      }
    }
  }
}
