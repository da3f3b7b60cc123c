package io.lakeferry.sink.hudi;

import io.lakeferry.common.row.CellReader;
import io.lakeferry.sink.hudi.timeline.Slice;
import io.lakeferry.sink.hudi.timeline.StagedFile;
import io.lakeferry.sink.lake.TableType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes an edit's pending rows into the base and log files of one commit. */
final class CommitFiles {
  /** Past this many, a small group takes new rows even if that means folding its logs in. */
  static final int MOST_SMALL_GROUPS = 8;

  /** Bounds what a commit writes again only to keep files from being small. */
  private static final long SMALL_BYTES = 32L << 20;

  private final TableContext table;
  private final FileGroups groups;
  private final FileMaker maker;
  private final List<Field> fields;
  private final List<StagedFile> files = new ArrayList<>();
  private final List<Slice> builtOn = new ArrayList<>();

  CommitFiles(TableContext table, FileGroups groups, FileMaker maker) {
    this.table = table;
    this.groups = groups;
    this.maker = maker;
    this.fields = maker.layout().fields();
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
    FileGroup host = host(compacting).orElse(null);
    for (FileGroup group : groups.groups()) {
      if (!group.equals(host) && isTouched(group)) {
        builtOn.add(group.slice());
        if (table.type() == TableType.MERGE_ON_READ && !group.isLogRuledOut()) {
          writeLog(group);
        } else {
          rewrite(group, maker.nextVersion(group.slice()), false, false);
        }
      }
    }
    if (host == null) {
      writeInserts(null);
    } else {
      builtOn.add(host.slice());
      rewrite(host, maker.nextVersion(host.slice()), false, true);
    }
  }

  /**
   * Puts every row into base files of new groups, so that read-optimized queries see them all.
   *
   * @param loaded the load's own files, by group. One that is untouched and of this instant stays.
   */
  void replace(Map<String, StagedFile> loaded, boolean sameInstant) {
    for (FileGroup group : groups.groups()) {
      StagedFile own = loaded.get(group.slice().fileId());
      if (own != null && sameInstant && !isTouched(group)) {
        files.add(own);
        continue;
      }
      if (own == null) {
        builtOn.add(group.slice());
      }
      if (group.liveRows() + pendingRows(group) > 0) {
        rewrite(group, maker.newGroup(), own != null, false);
      }
    }
    writeInserts(null);
  }

  private boolean isTouched(FileGroup group) {
    return pendingRows(group) + deletes(group) > 0;
  }

  private long pendingRows(@Nullable FileGroup group) {
    return groups.pending().stream()
        .mapToLong(piece -> piece.rowsFor(group).getLongCardinality())
        .sum();
  }

  private long deletes(FileGroup group) {
    return groups.pending().stream().mapToLong(piece -> piece.deletesFor(group)).sum();
  }

  /** The small group that takes this commit's new rows, if any should. */
  private Optional<FileGroup> host(Set<String> compacting) {
    if (pendingRows(null) == 0) {
      return Optional.empty();
    }
    long smallBytes = Math.min(SMALL_BYTES, table.limits().bytes() / 2);
    List<FileGroup> small =
        groups.groups().stream()
            .filter(
                group ->
                    group.bytes() < smallBytes
                        && group.liveRows() + pendingRows(group) < table.limits().rows())
            .toList();
    boolean mayFoldLogs =
        table.type() == TableType.COPY_ON_WRITE || small.size() >= MOST_SMALL_GROUPS;
    return small.stream()
        .filter(group -> !compacting.contains(group.slice().fileId()))
        .filter(group -> mayFoldLogs || (group.slice().logFiles().isEmpty() && !isTouched(group)))
        .min(Comparator.comparingLong(FileGroup::bytes));
  }

  private void writeLog(FileGroup group) {
    try (LogFile log = maker.logFile(group.slice())) {
      groups.pending().forEach(piece -> piece.readDeletes(group, log::delete));
      readPending(group, log::update);
      StagedFile written = log.finish();
      files.add(written);
      group.wrote(written.path());
    }
  }

  private void rewrite(FileGroup group, BaseFile base, boolean asNew, boolean takesInserts) {
    try (base) {
      for (StoredPiece piece : group.pieces()) {
        piece.readLive(
            maker.layout().withRowMeta(), (position, cells) -> base.rows().copy(cells, asNew));
      }
      readPending(group, base.rows()::add);
      if (takesInserts) {
        writeInserts(base);
      }
      files.add(asNew ? base.finish() : base.finish(pendingRows(group), deletes(group)));
    }
  }

  private void writeInserts(@Nullable BaseFile first) {
    try (NewGroups rest = new NewGroups(maker, files::add)) {
      readPending(
          null,
          row -> {
            if (first != null && !first.isFull()) {
              first.rows().add(row);
            } else {
              rest.add(row);
            }
          });
      rest.finish();
    }
  }

  private void readPending(@Nullable FileGroup group, Consumer<CellReader> rows) {
    for (PendingPiece piece : groups.pending()) {
      piece.read(
          fields,
          piece.rowsFor(group),
          (position, cells) -> rows.accept(new CellReader(cells.buffer(), 0, cells.size())));
    }
  }
}
