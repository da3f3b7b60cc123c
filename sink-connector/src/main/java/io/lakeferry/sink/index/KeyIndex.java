package io.lakeferry.sink.index;

import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.RowKey;
import io.lakeferry.sink.work.MemoryAllowance;
import io.lakeferry.sink.work.WorkDir;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * The key index finds the rows that have a key. A row is a file number and a position, both of the
 * caller's choosing, and a key may belong to any number of rows.
 *
 * <p>The entries lie in a few sorted files in the work folder, 24 bytes a row, except for {@link
 * KeyStretches}. Between calls the index holds no buffer and no open file. Nothing is removed from
 * it: the caller says which rows are still live, and the others are left out when files are merged.
 * After an exception it is only fit to be closed. Not thread-safe.
 */
public final class KeyIndex implements AutoCloseable {

  /** The keys of a stretch are less than this far apart. */
  public static final int MAX_STRETCH_SPAN = 4096;

  private static final int MAX_BUFFERED = HashSorter.MAX_HASHES;

  /** An entry, and its place in the arrays that sort it. */
  private static final int BUFFERED_ENTRY_BYTES = IndexRun.ENTRY_BYTES + Long.BYTES + Integer.BYTES;

  private static final int RUNS_PER_TIER = 8;
  private static final int MAX_FRESH_RUNS = 48;
  private static final int MIN_TIER_BITS = 12;
  private static final int SEARCH_WINDOW = 128;
  private static final int SCAN_WINDOW = 2048;
  private static final double MUCH_DEAD = 0.25;

  /** Says whether a row still counts. One that does not must never count again. */
  @FunctionalInterface
  public interface Liveness {
    boolean isLive(int file, int position);
  }

  /** Takes a live row that has a key, and returns whether to look for more with that key. */
  @FunctionalInterface
  public interface FileMatches {
    boolean accept(RowKey key, int file, int position);
  }

  /**
   * Takes a row whose key is all that the reader has left. The reader's buffer may then be reused.
   */
  @FunctionalInterface
  public interface EntrySink {
    void add(CellReader key, int file, int position);
  }

  private final WorkDir workDir;
  private final Liveness liveness;
  private final List<IndexRun> runs = new ArrayList<>();
  private final KeyStretches stretches = new KeyStretches();
  private long deadEntries;

  public KeyIndex(WorkDir workDir, Liveness liveness) {
    this.workDir = workDir;
    this.liveness = liveness;
  }

  /** Adds the rows that the source hands over, from any number of files. */
  public void add(Consumer<EntrySink> source) {
    Buffer buffer = new Buffer();
    source.accept(buffer);
    buffer.flush(1);
  }

  /**
   * Adds neighbouring rows whose keys ascend within {@link #MAX_STRETCH_SPAN}. That is only for
   * keys of one integer column.
   *
   * @return false if memory is short, so that the rows have to be added one by one instead
   */
  public boolean addStretch(long[] keys, int from, int to, int file, int firstPosition) {
    return stretches.add(keys, from, to, file, firstPosition);
  }

  /** Takes over another index's files as they are, with this added to its file numbers. */
  public void absorb(KeyIndex other, int fileOffset) {
    other.runs.forEach(run -> runs.add(run.renumbered(fileOffset)));
    stretches.absorb(other.stretches, fileOffset);
    deadEntries += other.deadEntries;
    other.runs.clear();
    other.deadEntries = 0;
  }

  /** The number of entries on disk, which leaves out the rows of stretches. */
  public long entries() {
    return runs.stream().mapToLong(IndexRun::entries).sum();
  }

  /** Notes that so many indexed rows are no longer live, so that their space is won back. */
  public void retire(long rows) {
    deadEntries += rows;
  }

  /** Notes that a file is gone, with so many rows that were still live. */
  public void retireFile(long rows) {
    retire(rows);
    stretches.pruneSoon();
  }

  public void find(Collection<RowKey> keys, FileMatches matches) {
    List<RowKey> all = stretches.find(keys, liveness, matches);
    for (int from = 0; !runs.isEmpty() && from < all.size(); from += MAX_BUFFERED) {
      search(new KeyProbes(all.subList(from, Math.min(all.size(), from + MAX_BUFFERED))), matches);
    }
  }

  private void search(KeyProbes probes, FileMatches matches) {
    for (int i = runs.size() - 1; i >= 0 && probes.count() > 0; i--) {
      // With keys this close together the whole run is read anyway, so in fewer calls.
      boolean dense = runs.get(i).entries() / probes.count() < 2 * SEARCH_WINDOW;
      try (IndexRunReader cursor =
          new IndexRunReader(runs.get(i), dense ? SCAN_WINDOW : SEARCH_WINDOW)) {
        probes.search(
            cursor,
            (key, file, position) ->
                !liveness.isLive(file, position) || matches.accept(key, file, position));
      } catch (IOException e) {
        throw workDir.readFailed(e);
      }
    }
  }

  /** Merges runs of like size, so that there are few and each entry is rewritten seldom. */
  private void tidy() throws IOException {
    long entries = entries();
    if (entries > MAX_BUFFERED && deadEntries > entries / 2) {
      dropDeadEntries();
    }
    while (true) {
      Optional<List<IndexRun>> fullTier =
          runs.stream().collect(Collectors.groupingBy(KeyIndex::tier)).values().stream()
              .filter(tier -> tier.size() >= RUNS_PER_TIER)
              .findAny();
      if (fullTier.isEmpty()) {
        return;
      }
      merge(fullTier.get());
    }
  }

  /** Spares the runs that have few, such as the one that a compaction has just brought. */
  private void dropDeadEntries() throws IOException {
    List<IndexRun> thinned = new ArrayList<>();
    for (IndexRun run : runs) {
      if (deadShare(run) > MUCH_DEAD) {
        thinned.add(run);
      }
    }
    if (thinned.isEmpty()) {
      merge(List.copyOf(runs));
      deadEntries = 0;
    } else {
      merge(thinned);
    }
  }

  /** An estimate. In the order of their hashes, the first entries are a random sample. */
  private double deadShare(IndexRun run) throws IOException {
    int seen = 0;
    int dead = 0;
    try (IndexRunReader cursor = new IndexRunReader(run, SEARCH_WINDOW)) {
      for (; seen < SEARCH_WINDOW && cursor.next(); seen++) {
        dead += liveness.isLive(cursor.file(), cursor.position()) ? 0 : 1;
      }
    }
    return (double) dead / Math.max(1, seen);
  }

  private static int tier(IndexRun run) {
    return (Long.SIZE + 2 - Long.numberOfLeadingZeros(run.entries() >> MIN_TIER_BITS)) / 3;
  }

  private void merge(List<IndexRun> inputs) throws IOException {
    long[] heads = new long[inputs.size()];
    List<IndexRunReader> opened = new ArrayList<>();
    try (IndexRunWriter out = new IndexRunWriter(workDir)) {
      for (IndexRun input : inputs) {
        IndexRunReader cursor = new IndexRunReader(input, SCAN_WINDOW);
        opened.add(cursor);
        heads[opened.size() - 1] = nextHead(cursor, opened.size() - 1);
      }
      for (long least = least(heads); least != Long.MAX_VALUE; least = least(heads)) {
        int input = (int) (least & (MAX_BUFFERED - 1));
        IndexRunReader head = opened.get(input);
        if (deadEntries == 0 || liveness.isLive(head.file(), head.position())) {
          out.add(head.high(), head.low(), IndexRun.place(head.file(), head.position()));
        } else {
          deadEntries--;
        }
        heads[input] = nextHead(head, input);
      }
      keep(out.finish());
    } finally {
      for (IndexRunReader cursor : opened) {
        cursor.close();
      }
    }
    runs.removeAll(inputs);
    inputs.forEach(run -> run.delete(workDir));
  }

  private void keep(IndexRun run) {
    if (run.entries() > 0) {
      runs.add(run);
    } else {
      run.delete(workDir);
    }
  }

  /**
   * The next entry's rank above the input's number. Among so few, a heap costs more than it saves.
   */
  private static long nextHead(IndexRunReader cursor, int input) throws IOException {
    return cursor.next() ? cursor.rank() << IndexRun.UNRANKED_BITS | input : Long.MAX_VALUE;
  }

  private static long least(long[] heads) {
    long least = Long.MAX_VALUE;
    for (long head : heads) {
      // The minimum without a branch, which the processor would mispredict half of the time.
      long difference = head - least;
      least += difference & (difference >> (Long.SIZE - 1));
    }
    return least;
  }

  /** Empties the index, which can then be filled again. */
  @Override
  public void close() {
    runs.forEach(run -> run.delete(workDir));
    runs.clear();
    stretches.clear();
    deadEntries = 0;
  }

  private final class Buffer implements EntrySink {
    private final KeyHasher hasher = new KeyHasher();

    /** A power of two, as the buffer doubles. */
    private final long capacity =
        Long.highestOneBit(
            Math.min(
                MAX_BUFFERED,
                MemoryAllowance.rowGroupBytes(MemoryAllowance.current().bytes())
                    / BUFFERED_ENTRY_BYTES));

    private long[] words = new long[3 * 256];
    private int count;

    /** How many of the last runs came straight from this buffer. */
    private int freshRuns;

    @Override
    public void add(CellReader key, int file, int position) {
      if (count == capacity) {
        flush(MAX_FRESH_RUNS);
      } else if (3 * count == words.length) {
        words = Arrays.copyOf(words, 2 * words.length);
      }
      hasher.hash(key.buffer(), key.position(), key.remaining());
      words[3 * count] = hasher.high();
      words[3 * count + 1] = hasher.low();
      words[3 * count + 2] = IndexRun.place(file, position);
      count++;
    }

    /** Every search visits every run, so rows that are added together end up in one. */
    void flush(int freshRunsToJoin) {
      try {
        if (count > 0) {
          writeRun();
        }
        if (freshRuns >= freshRunsToJoin) {
          if (freshRuns > 1) {
            merge(List.copyOf(runs.subList(runs.size() - freshRuns, runs.size())));
          }
          freshRuns = 0;
          tidy();
        }
      } catch (IOException e) {
        throw workDir.writeFailed(e);
      }
    }

    private void writeRun() throws IOException {
      int[] order = HashSorter.of(words, 3, count);
      count = 0;
      try (IndexRunWriter out = new IndexRunWriter(workDir)) {
        for (int entry : order) {
          int at = 3 * entry;
          out.add(words[at], words[at + 1], words[at + 2]);
        }
        runs.add(out.finish());
        freshRuns++;
      }
    }
  }

  /**
   * The probes are the keys that a search still looks for, sorted like the entries of a run so that
   * each run is read from front to back.
   */
  private static final class KeyProbes {
    private final RowKey[] keys;
    private final long[] highs;
    private final long[] lows;
    private int count;

    /** At most {@link HashSorter#MAX_HASHES} keys. */
    KeyProbes(List<RowKey> wanted) {
      count = wanted.size();
      KeyHasher hasher = new KeyHasher();
      long[] hashes = new long[2 * count];
      for (int i = 0; i < count; i++) {
        byte[] key = wanted.get(i).bytes();
        hasher.hash(key, 0, key.length);
        hashes[2 * i] = hasher.high();
        hashes[2 * i + 1] = hasher.low();
      }
      int[] order = HashSorter.of(hashes, 2, count);
      keys = new RowKey[count];
      highs = new long[count];
      lows = new long[count];
      for (int i = 0; i < count; i++) {
        keys[i] = wanted.get(order[i]);
        highs[i] = hashes[2 * order[i]];
        lows[i] = hashes[2 * order[i] + 1];
      }
    }

    int count() {
      return count;
    }

    /** Looks for each key in a run, and forgets those of which no more is wanted. */
    void search(IndexRunReader run, KeyIndex.FileMatches hits) throws IOException {
      int kept = 0;
      for (int i = 0; i < count; i++) {
        if (wantsMore(run, i, hits)) {
          if (kept < i) {
            keys[kept] = keys[i];
            highs[kept] = highs[i];
            lows[kept] = lows[i];
          }
          kept++;
        }
      }
      count = kept;
    }

    private boolean wantsMore(IndexRunReader run, int probe, KeyIndex.FileMatches hits)
        throws IOException {
      long rank = IndexRun.rank(highs[probe]);
      run.seek(rank);
      while (run.next() && run.rank() == rank) {
        if (run.high() == highs[probe]
            && run.low() == lows[probe]
            && !hits.accept(keys[probe], run.file(), run.position())) {
          return false;
        }
      }
      return true;
    }
  }
}
