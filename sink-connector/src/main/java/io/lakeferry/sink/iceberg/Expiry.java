package io.lakeferry.sink.iceberg;

import io.lakeferry.sink.lake.LakeName;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.util.SnapshotUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Removes the snapshots that are past both retention settings, and the files only they needed. */
final class Expiry {
  private static final Logger LOG = LoggerFactory.getLogger(Expiry.class);

  /** Expiring costs a commit, so a long history may grow by a tenth first, or for this long. */
  private static final Duration LONGEST_DELAY = Duration.ofMinutes(10);

  private final LakeName name;
  private final UpkeepContext context;
  private long lastRunAt;

  Expiry(LakeName name, UpkeepContext context) {
    this.name = name;
    this.context = context;
  }

  void runIfDue(UpkeepCommit commit, StagedTable table) {
    TableMetadata base = table.current();
    long now = context.now();
    long cutoff = now + 1 - context.settings().retention().ageMs();
    int keep = versionsToKeep(base, cutoff);
    long expirable = expirable(base, keep, cutoff);
    boolean overdue = now - lastRunAt >= context.paceMs(LONGEST_DELAY);
    if (expirable == 0 || (expirable < keep / 10 && !overdue)) {
      return;
    }
    lastRunAt = now;
    StagedTable staged = new StagedTable(table.real(), base);
    staged
        .asTable(name)
        .expireSnapshots()
        .retainLast(keep)
        .expireOlderThan(cutoff)
        .cleanupLevel(ExpireSnapshots.CleanupLevel.NONE)
        .commit();
    if (staged.current().snapshots().size() == base.snapshots().size()) {
      return;
    }
    try {
      table.real().commit(base, staged.current());
    } catch (CommitFailedException e) {
      LOG.debug("Another writer got to lake table {} before its snapshots were expired", name, e);
    }
    // A REST catalog applies the removal to whatever it has by then, so ask what came of it.
    commit.load().ifPresent(after -> deleteFiles(base, after));
  }

  /** At most this many. Iceberg has the last word, but logs each time that it is asked. */
  private static long expirable(TableMetadata table, int keep, long cutoff) {
    Set<Long> kept = new HashSet<>();
    for (SnapshotRef ref : table.refs().values()) {
      List<Long> line = SnapshotUtil.ancestorIds(table.snapshot(ref.snapshotId()), table::snapshot);
      kept.addAll(line.subList(0, Math.min(line.size(), ref.isBranch() ? keep : 1)));
    }
    return table.snapshots().stream()
        .filter(
            snapshot ->
                snapshot.timestampMillis() < cutoff && !kept.contains(snapshot.snapshotId()))
        .count();
  }

  /**
   * A version's age counts from when the next replaced it, as a reader may have begun just then.
   */
  private int versionsToKeep(TableMetadata table, long cutoff) {
    int count = 1;
    for (Snapshot next :
        SnapshotUtil.ancestorsOf(table.currentSnapshot().snapshotId(), table::snapshot)) {
      if (next.timestampMillis() < cutoff) {
        break;
      }
      count++;
    }
    return Math.max(count, context.settings().retention().minVersions());
  }

  private void deleteFiles(TableMetadata before, StagedTable table) {
    TableMetadata after = table.current();
    if (!Objects.equals(before.uuid(), after.uuid())) {
      return;
    }
    Map<String, String> unused = new HashMap<>();
    Consumer<String> suspect = location -> unused.put(EditId.fileName(location), location);
    Consumer<String> spare = location -> unused.remove(EditId.fileName(location));
    References expired = new References(table.io(), before);
    long newestExpired = 0;
    for (Snapshot snapshot : before.snapshots()) {
      if (after.snapshot(snapshot.snapshotId()) == null) {
        expired.walk(snapshot, suspect);
        newestExpired = Math.max(newestExpired, snapshot.sequenceNumber());
      }
    }
    References.statistics(before).forEach(suspect);
    References.statistics(after).forEach(spare);
    References retained = new References(table.io(), after);
    for (Snapshot snapshot : after.snapshots()) {
      if (snapshot.sequenceNumber() <= newestExpired || !addsOnlyNewFiles(snapshot, after)) {
        retained.walk(snapshot, spare);
      }
    }
    unused.values().forEach(location -> EditFiles.delete(table.io(), location));
  }

  /** Whether all that a snapshot has of older files is also in a parent that is retained. */
  private static boolean addsOnlyNewFiles(Snapshot snapshot, TableMetadata table) {
    return snapshot.summary() != null
        && snapshot.summary().containsKey(MirrorProperties.PROGRESS)
        && snapshot.parentId() != null
        && table.snapshot(snapshot.parentId()) != null;
  }
}
