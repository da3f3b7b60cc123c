package io.lakeferry.sink.iceberg;

import static java.util.Objects.requireNonNull;

import io.lakeferry.common.row.RowKey;
import io.lakeferry.sink.iceberg.format.FileColumn;
import io.lakeferry.sink.iceberg.format.RowFileReader;
import io.lakeferry.sink.iceberg.format.RowFiles;
import io.lakeferry.sink.index.KeyIndex;
import io.lakeferry.sink.lake.LakeName;
import io.lakeferry.sink.work.WorkDir;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.DeleteFileSet;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The data files of one version of a table, and the index of their keys. An edit changes it in
 * place, so it outlives an edit only if that was committed or changed nothing. Not thread-safe.
 */
final class LiveFiles implements AutoCloseable {
  private final LakeName table;
  private final KeyIndex index;
  private final Map<String, LiveFile> byLocation = new HashMap<>();
  private final Map<Integer, LiveFile> byNumber = new HashMap<>();
  private final Set<LiveFile> unindexed = new LinkedHashSet<>();
  private List<FileColumn> indexedBy = List.of();
  private int lastNumber;
  private @Nullable Long snapshotId;

  /** Takes a live row that has a key, and returns whether to look for more with that key. */
  interface Matches {
    boolean accept(RowKey key, LiveFile file, int position);
  }

  LiveFiles(LakeName table, WorkDir workDir) {
    this.table = table;
    this.index = new KeyIndex(workDir, this::isLive);
  }

  /** Catches up with the table, keeping what is known about the files that have not changed. */
  void follow(StagedTable current) {
    long head = current.current().currentSnapshot().snapshotId();
    if (snapshotId != null && snapshotId == head) {
      return;
    }
    Set<LiveFile> gone = new HashSet<>(byLocation.values());
    Snapshots.plan(
        table,
        current,
        (data, deleteFiles) -> {
          LiveFile known = byLocation.get(data.location());
          if (known != null && known.hasDeleteFiles(deleteFiles)) {
            known.setData(data);
            known.setDeleteFiles(deleteFiles);
            gone.remove(known);
          } else {
            add(data, deleteFiles);
          }
        });
    gone.forEach(this::remove);
    snapshotId = head;
  }

  /**
   * Takes in a commit of our own. Its manifests give the new delete files, and say where each file
   * is listed now, which spares the next commit a search through all the others.
   */
  void committed(StagedTable staged, long sequenceBefore) {
    Snapshot snapshot = staged.current().currentSnapshot();
    Set<Integer> boundedIds = Layout.of(table, staged.current()).boundedIds();
    Snapshots.forEachFile(
        staged,
        manifest -> manifest.sequenceNumber() > sequenceBefore,
        data -> known(data.location()).ifPresent(f -> f.setData(data.copyWithStats(boundedIds))),
        deletes ->
            known(ContentFileUtil.referencedDataFileLocation(deletes))
                .ifPresent(file -> file.setDeleteFiles(with(file.deleteFiles(), deletes))));
    snapshotId = snapshot.snapshotId();
  }

  Optional<LiveFile> known(@Nullable String location) {
    return Optional.ofNullable(byLocation.get(location));
  }

  private static List<DeleteFile> with(List<DeleteFile> known, DeleteFile listed) {
    DeleteFileSet all = DeleteFileSet.of(List.of(listed));
    all.addAll(known);
    return List.copyOf(all);
  }

  Collection<LiveFile> all() {
    return Collections.unmodifiableCollection(byLocation.values());
  }

  LiveFile add(DataFile data, List<DeleteFile> deleteFiles) {
    LiveFile file = new LiveFile(++lastNumber, data, deleteFiles);
    put(file, false);
    return file;
  }

  /** Takes over the other's files, and their keys if it has indexed them as this one would. */
  void absorb(LiveFiles other) {
    boolean alike = encodeAlike(other.indexedBy, indexedBy);
    for (LiveFile file : other.all()) {
      put(file.renumbered(lastNumber), alike && !other.unindexed.contains(file));
    }
    if (alike) {
      index.absorb(other.index, lastNumber);
    }
    lastNumber += other.lastNumber;
    other.clear();
  }

  private void put(LiveFile file, boolean indexed) {
    byLocation.put(file.location(), file);
    byNumber.put(file.number(), file);
    if (!indexed) {
      unindexed.add(file);
    }
  }

  void remove(LiveFile file) {
    byLocation.remove(file.location(), file);
    byNumber.remove(file.number());
    if (!unindexed.remove(file)) {
      index.retire(file.liveRows());
    }
  }

  void delete(LiveFile file, int position) {
    file.deleted().add(position);
    index.retire(unindexed.contains(file) ? 0 : 1);
  }

  /** The columns that changes have looked up in any of these files, or none. */
  List<FileColumn> searchedBy(List<LiveFile> files) {
    return unindexed.containsAll(files) ? List.of() : indexedBy;
  }

  /** Indexes every file ahead of need, with a call before each row. After a failure, none is. */
  void indexAll(FileIO io, List<FileColumn> identity, Runnable beforeRow) {
    forgetKeys();
    indexedBy = identity;
    try {
      index.add(
          entries -> List.copyOf(unindexed).forEach(file -> addKeys(io, file, entries, beforeRow)));
    } catch (RuntimeException e) {
      forgetKeys();
      throw e;
    }
  }

  private void forgetKeys() {
    index.clear();
    unindexed.addAll(byLocation.values());
  }

  /** Finds the live rows with these keys, first indexing the files that may hold any of them. */
  void find(
      FileIO io,
      Layout layout,
      List<FileColumn> identity,
      Collection<RowKey> keys,
      Matches matches) {
    if (keys.isEmpty()) {
      return;
    }
    if (!encodeAlike(identity, indexedBy)) {
      forgetKeys();
    }
    indexedBy = identity;
    if (!unindexed.isEmpty()) {
      KeyRanges ranges = new KeyRanges(identity, layout.boundedIds(), keys, unindexed.size());
      List<LiveFile> needed = unindexed.stream().filter(f -> ranges.mayBeIn(f.data())).toList();
      index.add(entries -> needed.forEach(file -> addKeys(io, file, entries, () -> {})));
    }
    index.find(
        keys,
        (key, file, position) -> matches.accept(key, requireNonNull(byNumber.get(file)), position));
  }

  private static boolean encodeAlike(List<FileColumn> some, List<FileColumn> others) {
    return some.size() == others.size()
        && IntStream.range(0, some.size())
            .allMatch(
                i ->
                    some.get(i).field().fieldId() == others.get(i).field().fieldId()
                        && some.get(i).type().equals(others.get(i).type()));
  }

  private void addKeys(FileIO io, LiveFile file, KeyIndex.Entries entries, Runnable beforeRow) {
    file.loadDeleted(io);
    read(
        io,
        file,
        indexedBy,
        file.livePositions(),
        (position, key) -> {
          beforeRow.run();
          entries.add(key.buffer(), key.size(), file.number(), position);
        });
    unindexed.remove(file);
  }

  void read(
      FileIO io,
      LiveFile file,
      List<FileColumn> columns,
      RoaringBitmap positions,
      RowFileReader.Rows rows) {
    try (RowFileReader reader = RowFiles.open(io, file.data(), columns)) {
      if (!reader.hasFieldIds()) {
        throw Refusals.needsReload(table, "someone imported " + file.location() + " into it");
      }
      reader.read(positions, rows);
    } catch (IOException e) {
      throw new UncheckedIOException(
          "Cannot read %s of lake table %s".formatted(file.location(), table), e);
    }
  }

  private boolean isLive(int number, int position) {
    LiveFile file = byNumber.get(number);
    return file != null && !file.deleted().contains(position);
  }

  /** Forgets every file. */
  void clear() {
    index.clear();
    byLocation.clear();
    byNumber.clear();
    unindexed.clear();
  }

  /** Has the next {@link #follow} look at the table. */
  void markOutdated() {
    snapshotId = null;
  }

  @Override
  public void close() {
    index.close();
  }
}
