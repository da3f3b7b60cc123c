package io.lakeferry.sink.hudi;

import io.lakeferry.common.row.CellReader;
import io.lakeferry.sink.hudi.timeline.Slice;
import io.lakeferry.sink.hudi.timeline.StagedFile;
import io.lakeferry.sink.lake.TableType;
import io.lakeferry.sink.work.Allowance;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Writes an edit's pending rows into the base and log files of one commit. */
final class CommitFiles {
  /** Past this many in a partition, a small group takes new rows even if that folds its logs in. */
  static final int MOST_SMALL_GROUPS = 8;

  /** Bounds what a commit writes again in a partition only to keep files from being small. */
  private static final long SMALL_BYTES = 32L << 20;

  private final TableContext table;
  private final FileGroups groups;
  private final PendingChanges pending;
  private final FileMaker maker;
  private final Layout layout;
  private final List<Field> fields;
  private final Map<String, StagedFile> loaded;
  private final boolean loadIsCurrent;
  private final List<StagedFile> files = new ArrayList<>();
  private final List<Slice> builtOn = new ArrayList<>();
  private List<Field> storedFields;

  /**
   * Prepares for one of the three kinds of commit.
   *
   * @param loaded the edit's own files, by group
   * @param loadIsCurrent whether those have this instant and these types, so that they may stay
   */
  CommitFiles(
      TableContext table,
      FileGroups groups,
      FileMaker maker,
      Map<String, StagedFile> loaded,
      boolean loadIsCurrent) {
    this.table = table;
    this.groups = groups;
    this.pending = groups.pending();
    this.maker = maker;
    this.layout = maker.layout();
    this.fields = layout.fields();
    this.storedFields = layout.withRowMeta();
    this.loaded = loaded;
    this.loadIsCurrent = loadIsCurrent;
  }

  List<StagedFile> files() {
    return files;
  }

  List<Slice> builtOn() {
    return builtOn;
  }

  /**
   * Gives each touched group a log file or a new version. New rows join a small group or make new
   * ones.
   */
  void change(Set<String> compacting) {
    Set<FileGroup> hosts = placeInserts(compacting, table.type() == TableType.COPY_ON_WRITE);
    for (FileGroup group : groups.groups()) {
      boolean isHost = hosts.contains(group);
      if (isLoaded(group)) {
        writeAsNewGroup(group, isHost);
      } else if (isHost || isTouched(group)) {
        builtOn.add(group.slice());
        if (!isHost && table.type() == TableType.MERGE_ON_READ && !group.isLogRuledOut()) {
          writeLog(group);
        } else {
          rewrite(
              group,
              maker.nextVersion(group.slice(), updates(group), pending.deletesFrom(group)),
              isHost);
        }
      }
    }
  }

  /** Puts every row into base files of new groups, so that read-optimized queries see them all. */
  void replace() {
    Set<FileGroup> hosts = placeInserts(Set.of(), true);
    groups.groups().forEach(group -> writeAsNewGroup(group, hosts.contains(group)));
    buildOnStoredGroups();
  }

  /**
   * As {@link #replace}, for rows that lie in other partitions or in another order. These columns
   * become NULL.
   */
  void reshape(List<String> emptied) {
    storedFields = layout.withRowMeta(emptied);
    try (NewGroups out = new NewGroups(maker, "", files::add)) {
      RowOrder.shaped(
          table,
          layout,
          out,
          rows -> {
            groups.groups().forEach(group -> readRows(group, rows));
            pending.partitionsWithInserts().forEach(partition -> readInserts(partition, rows));
          });
      out.finish();
    }
    buildOnStoredGroups();
  }

  private void buildOnStoredGroups() {
    groups.groups().stream()
        .filter(group -> !isLoaded(group))
        .map(FileGroup::slice)
        .forEach(builtOn::add);
  }

  private void writeAsNewGroup(FileGroup group, boolean isHost) {
    StagedFile own = loaded.get(group.slice().fileId());
    if (own != null && loadIsCurrent && !isHost && !isTouched(group)) {
      files.add(own);
    } else if (isHost || group.liveRows() + updates(group) > 0) {
      rewrite(group, maker.newGroup(group.slice().partition()), isHost);
    }
  }

  private boolean isLoaded(FileGroup group) {
    return loaded.containsKey(group.slice().fileId());
  }

  private boolean isTouched(FileGroup group) {
    return updates(group) + pending.deletesFrom(group) > 0;
  }

  private long updates(FileGroup group) {
    return pending.updatesOf(group).stream().mapToLong(Piece::liveRows).sum();
  }

  /** Finds the groups that take their partitions' new rows, and writes the other new rows. */
  private Set<FileGroup> placeInserts(Set<String> compacting, boolean mayFoldLogs) {
    Map<String, List<FileGroup>> byPartition =
        groups.groups().stream().collect(Collectors.groupingBy(group -> group.slice().partition()));
    Set<FileGroup> hosts = new HashSet<>();
    for (String partition : pending.partitionsWithInserts()) {
      host(byPartition.getOrDefault(partition, List.of()), compacting, mayFoldLogs)
          .ifPresentOrElse(hosts::add, () -> writeInserts(partition));
    }
    return hosts;
  }

  private Optional<FileGroup> host(
      List<FileGroup> partition, Set<String> compacting, boolean mayFoldLogs) {
    long smallBytes = Math.min(SMALL_BYTES, table.limits().bytes() / 2);
    List<FileGroup> small =
        partition.stream()
            .filter(
                group ->
                    group.bytes() < smallBytes
                        && group.liveRows() + updates(group) < table.limits().rows())
            .toList();
    boolean folds = mayFoldLogs || small.size() >= MOST_SMALL_GROUPS;
    return small.stream()
        .filter(group -> !compacting.contains(group.slice().fileId()))
        .filter(group -> folds || (group.slice().logFiles().isEmpty() && !isTouched(group)))
        .min(Comparator.comparingLong(FileGroup::bytes));
  }

  private void writeLog(FileGroup group) {
    try (LogFile log = maker.logFile(group.slice())) {
      pending.readDeletes(group, log::delete);
      readPending(pending.updatesOf(group), log::update);
      StagedFile written = log.finish();
      files.add(written);
      group.wrote(written.path());
    }
  }

  /** What a host has no room for goes to new groups. Any other group stays in one file. */
  private void rewrite(FileGroup group, BaseFile base, boolean isHost) {
    Allowance.current().renew();
    String partition = group.slice().partition();
    try (NewGroups out = new NewGroups(maker, partition, files::add)) {
      out.beginWith(base);
      RowOrder.clustered(
          table,
          layout,
          isHost ? out : base.rows(),
          rows -> {
            readRows(group, rows);
            if (isHost) {
              readInserts(partition, rows);
            }
          });
      out.finish();
    }
  }

  private void writeInserts(String partition) {
    try (NewGroups out = new NewGroups(maker, partition, files::add)) {
      RowOrder.clustered(table, layout, out, rows -> readInserts(partition, rows));
      out.finish();
    }
  }

  private void readRows(FileGroup group, RowTarget rows) {
    if (isLoaded(group)) {
      group.readLive(fields, rows::add);
    } else {
      group.readLive(storedFields, rows::copy);
    }
    readPending(pending.updatesOf(group), rows::add);
  }

  private void readInserts(String partition, RowTarget rows) {
    readPending(pending.insertsInto(partition), rows::add);
  }

  private void readPending(List<PendingPiece> pieces, Consumer<CellReader> rows) {
    pieces.forEach(piece -> piece.copyLive(fields, rows));
  }
}
