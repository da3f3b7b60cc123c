package io.lakeferry.sink.engine;

import static java.util.Objects.requireNonNull;

import io.lakeferry.common.row.RowKey;
import io.lakeferry.sink.index.KeyIndex;
import io.lakeferry.sink.work.WorkDir;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * This is a collection of segments whose rows can be found by their key. A subclass lists the
 * segments, and a segment's keys enter the {@link KeyIndex} over the first searches that need them.
 * A format keeps its collection from one edit to the next, so that a file is indexed only once. It
 * is not thread-safe.
 */
public abstract class IndexedRows<S extends RowSegment> implements AutoCloseable {
  /** A search adds this share of a large index, which takes about as long as comparing the rest. */
  private static final int SEARCHES_TO_INDEX = 16;

  private static final int MIN_ENTRIES_PER_SEARCH = 250_000;

  /** Many keys mean a backlog, which gains more from a finished index than from a quick search. */
  private static final int ENTRIES_PER_KEY = 64;

  private final KeyIndex index;
  private final Map<Integer, RowSegment> indexed = new HashMap<>();
  private List<? extends StoredColumn> indexedBy = List.of();
  private int lastNumber;

  /** Takes a live row that has a key, and returns whether to look for more with that key. */
  @FunctionalInterface
  public interface SegmentMatches {
    boolean accept(RowKey key, RowSegment segment, int position);
  }

  /** Says that an index has a segment's first {@code rows} rows, and knows it by this number. */
  record Membership(KeyIndex index, int number, long rows) {}

  protected IndexedRows(WorkDir workDir) {
    this.index = new KeyIndex(workDir, this::isLive);
  }

  /** The segments, oldest first. One that leaves them has to be given to {@link #forget}. */
  public abstract Collection<S> all();

  /**
   * Leaves out the segments that are known to have none of the keys, which spares indexing them.
   */
  protected List<S> mayHold(
      List<S> segments, List<? extends StoredColumn> key, Collection<RowKey> keys) {
    return segments;
  }

  /** Finds the live rows whose cells in the key's columns are one of these keys. */
  public final void find(
      List<? extends StoredColumn> key, Collection<RowKey> keys, SegmentMatches matches) {
    if (keys.isEmpty()) {
      return;
    }
    if (!encodeAlike(key, indexedBy)) {
      forgetKeys();
    }
    indexedBy = key;
    List<S> unindexed =
        all().stream().filter(segment -> indexedRows(segment) < segment.rowCount()).toList();
    Set<RowKey> satisfied = new HashSet<>();
    if (!unindexed.isEmpty()) {
      long missing =
          unindexed.stream().mapToLong(segment -> segment.rowCount() - indexedRows(segment)).sum();
      long maxEntries =
          Math.max(
              Math.max(MIN_ENTRIES_PER_SEARCH, (long) ENTRIES_PER_KEY * keys.size()),
              (index.entries() + missing) / SEARCHES_TO_INDEX);
      SegmentMatches untilSatisfied =
          (found, segment, position) ->
              !satisfied.contains(found)
                  && (matches.accept(found, segment, position) || !satisfied.add(found));
      // Ruling a segment out goes through all the keys, which does not pay for the last round's
      // file.
      boolean few = missing <= keys.size();
      addKeys(
          few ? unindexed : mayHold(unindexed, key, keys),
          new KeyScan(index, key, keys, maxEntries, untilSatisfied),
          () -> {});
    }
    index.find(
        satisfied.isEmpty()
            ? keys
            : keys.stream().filter(Predicate.not(satisfied::contains)).toList(),
        (found, number, position) ->
            matches.accept(found, requireNonNull(indexed.get(number)), position));
  }

  /**
   * Indexes every segment ahead of need, with a call now and then. After a failure, none is
   * indexed.
   */
  public final void indexAll(List<? extends StoredColumn> key, Runnable step) {
    forgetKeys();
    indexedBy = key;
    try {
      addKeys(
          all(),
          new KeyScan(index, key, List.of(), Long.MAX_VALUE, (found, segment, position) -> false),
          step);
    } catch (RuntimeException e) {
      forgetKeys();
      throw e;
    }
  }

  /** The columns by which any of these segments is indexed, or none. */
  public final List<? extends StoredColumn> keyOf(List<S> segments) {
    return segments.stream().anyMatch(segment -> segment.membership != null)
        ? indexedBy
        : List.of();
  }

  /**
   * Takes over the keys of another collection's segments, if it has indexed them as this one would.
   */
  protected final void absorbKeys(IndexedRows<S> other) {
    if (encodeAlike(other.indexedBy, indexedBy)) {
      other.indexed.forEach(
          (number, segment) -> register(segment, lastNumber + number, indexedRows(segment)));
      other.indexed.clear();
      index.absorb(other.index, lastNumber);
      lastNumber += other.lastNumber;
    }
    other.forgetKeys();
  }

  protected final void forget(RowSegment segment) {
    if (segment.membership != null) {
      indexed.remove(segment.membership.number());
      index.retireFile(segment.liveRows());
      segment.membership = null;
    }
  }

  private void addKeys(Collection<S> segments, KeyScan scan, Runnable step) {
    index.add(
        entries -> {
          for (S segment : segments) {
            int number = segment.membership == null ? ++lastNumber : segment.membership.number();
            long from = indexedRows(segment);
            // The index asks which rows are live while it takes them.
            register(segment, number, from);
            register(segment, number, scan.run(segment, number, from, entries, step));
          }
        });
  }

  private void register(RowSegment segment, int number, long rows) {
    indexed.put(number, segment);
    segment.membership = new Membership(index, number, rows);
  }

  private static long indexedRows(RowSegment segment) {
    return segment.membership == null ? 0 : segment.membership.rows();
  }

  private static boolean encodeAlike(
      List<? extends StoredColumn> some, List<? extends StoredColumn> others) {
    return encoding(some).equals(encoding(others));
  }

  private static List<List<Object>> encoding(List<? extends StoredColumn> key) {
    return key.stream().map(part -> List.of(part.id(), part.column().type())).toList();
  }

  private boolean isLive(int number, int position) {
    RowSegment segment = indexed.get(number);
    return segment != null && !segment.deleted().contains(position);
  }

  private void forgetKeys() {
    index.close();
    indexed.values().forEach(segment -> segment.membership = null);
    indexed.clear();
  }

  /**
   * Deletes the index's files. The collection can still be used, and then indexes its rows again.
   */
  @Override
  public void close() {
    forgetKeys();
  }
}
