package io.lakeferry.sink.hudi;

import static java.util.Objects.requireNonNull;

import io.lakeferry.common.model.Column;
import io.lakeferry.common.row.RowKey;
import io.lakeferry.sink.hudi.timeline.Slice;
import io.lakeferry.sink.index.KeyIndex;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/**
 * One version's rows, stored and pending, with the index of their keys. An edit changes it in
 * place, so it outlives only an edit that was committed. Not thread-safe.
 */
final class FileGroups implements AutoCloseable {
  private final TableContext table;
  private final KeyIndex index;
  private final Map<String, FileGroup> groups = new LinkedHashMap<>();
  private final PendingChanges pending;
  private final Map<Piece, Integer> numbers = new HashMap<>();
  private final Map<Integer, Piece> indexed = new HashMap<>();
  private List<Field> indexedBy = List.of();
  private int lastNumber;

  /** Takes a live row that has a key, and returns whether to look for more with that key. */
  interface Matches {
    boolean accept(RowKey key, Piece piece, int position);
  }

  FileGroups(TableContext table) {
    this.table = table;
    this.pending = new PendingChanges(table.workDir());
    this.index = new KeyIndex(table.workDir(), this::isLive);
  }

  Collection<FileGroup> groups() {
    return groups.values();
  }

  PendingChanges pending() {
    return pending;
  }

  /**
   * Catches up with the table, keeping what is known of the groups that nobody else has changed.
   */
  void follow(List<Slice> slices) {
    Map<String, FileGroup> before = new HashMap<>(groups);
    groups.clear();
    for (Slice slice : slices) {
      FileGroup known = before.get(slice.fileId());
      if (known != null && known.follow(slice)) {
        before.remove(slice.fileId());
        groups.put(slice.fileId(), known);
      } else {
        add(slice);
      }
    }
    before.values().forEach(gone -> gone.knownPieces().forEach(this::forget));
  }

  void add(Slice slice) {
    groups.put(slice.fileId(), new FileGroup(table, slice));
  }

  /** Finds live rows, but not those of a merge that is under way. */
  void find(List<Field> identity, Collection<RowKey> keys, Matches matches) {
    if (keys.isEmpty()) {
      return;
    }
    List<Field> encoding =
        identity.stream()
            .map(f -> new Field(f.name(), new Column(f.column().name(), f.column().type(), true)))
            .toList();
    if (!encoding.equals(indexedBy)) {
      clearIndex();
      indexedBy = encoding;
    }
    List<StoredPiece> unindexed =
        groups.values().stream()
            .flatMap(group -> group.pieces().stream())
            .filter(piece -> !numbers.containsKey(piece))
            .toList();
    index.add(
        entries -> {
          unindexed.forEach(piece -> addKeys(piece, piece.livePositions(), entries));
          for (PendingPiece piece : pending) {
            if (piece.hasUnindexedRows()) {
              addKeys(piece, piece.takeUnindexed(), entries);
            }
          }
        });
    index.find(
        keys,
        (key, number, position) ->
            matches.accept(key, requireNonNull(indexed.get(number)), position));
  }

  private void addKeys(Piece piece, RoaringBitmap positions, KeyIndex.Entries entries) {
    int number = numbers.computeIfAbsent(piece, any -> ++lastNumber);
    indexed.put(number, piece);
    piece.read(
        indexedBy,
        positions,
        (position, key) -> entries.add(key.buffer(), key.size(), number, position));
  }

  void delete(Piece piece, int position) {
    piece.dead().add(position);
    index.retire(1);
  }

  private boolean isLive(int number, int position) {
    Piece piece = indexed.get(number);
    return piece != null && !piece.dead().contains(position);
  }

  private void forget(Piece piece) {
    Integer number = numbers.remove(piece);
    if (number != null) {
      indexed.remove(number);
      index.retire(piece.liveRows());
    }
  }

  /** After a commit their rows are in files, which the next {@link #follow} finds. */
  void dropPending() {
    pending.forEach(this::forget);
    pending.close();
  }

  private void clearIndex() {
    index.clear();
    pending.forEach(PendingPiece::forgetIndexed);
    numbers.clear();
    indexed.clear();
  }

  /** Forgets every row. It can be filled again. */
  @Override
  public void close() {
    dropPending();
    clearIndex();
    groups.clear();
  }
}
