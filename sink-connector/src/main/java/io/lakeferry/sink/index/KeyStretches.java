package io.lakeferry.sink.index;

import static java.util.Objects.requireNonNull;

import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.RowKey;
import io.lakeferry.sink.work.MemoryBudget;
import io.lakeferry.sink.work.MemoryQuota;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A stretch is some neighbouring rows whose integer keys ascend in small steps, as a sequence gives
 * them. It takes at most a bit of memory for each key that it spans, where its rows would each take
 * an entry on disk.
 */
final class KeyStretches {

  /** An entry's objects, and its place in the lists. */
  private static final int ENTRY_BYTES = 72;

  /** {@code present} has a bit for each key from the first on, and is empty if none is missing. */
  @SuppressWarnings("ArrayRecordComponent") // Stretches are never compared.
  private record Stretch(long firstKey, int length, long[] present, int file, int firstPosition) {
    long bytes() {
      return ENTRY_BYTES + (long) Long.BYTES * present.length;
    }

    boolean hasLiveRow(KeyIndex.Liveness liveness) {
      return IntStream.range(0, length).anyMatch(row -> liveness.isLive(file, firstPosition + row));
    }

    /** The position of the row whose key is so far above the first, or -1. */
    int positionOf(int offset) {
      if (present.length == 0) {
        return offset < length ? firstPosition + offset : -1;
      }
      int word = offset / Long.SIZE;
      if (word >= present.length || (present[word] & 1L << offset) == 0) {
        return -1;
      }
      int position = firstPosition + Long.bitCount(present[word] & (1L << offset) - 1);
      for (int i = 0; i < word; i++) {
        position += Long.bitCount(present[i]);
      }
      return position;
    }
  }

  private final MemoryQuota quota = MemoryBudget.worker().keyStretches();
  private final List<Stretch> stretches = new ArrayList<>();

  /** The first keys in order, or null while some stretches have yet to be sorted in or dropped. */
  private long @Nullable [] firstKeys = {};

  /** Returns false if there is no room for it. */
  boolean add(long[] keys, int from, int to, int file, int firstPosition) {
    int span = (int) (keys[to - 1] - keys[from]) + 1;
    long[] present = new long[span == to - from ? 0 : (span - 1) / Long.SIZE + 1];
    for (int i = from; i < to && present.length > 0; i++) {
      int offset = (int) (keys[i] - keys[from]);
      present[offset / Long.SIZE] |= 1L << offset;
    }
    Stretch stretch = new Stretch(keys[from], to - from, present, file, firstPosition);
    if (!quota.tryTake(stretch.bytes())) {
      return false;
    }
    stretches.add(stretch);
    firstKeys = null;
    return true;
  }

  /** Has the next search give back the memory of the stretches that have no live row. */
  void pruneSoon() {
    firstKeys = null;
  }

  void absorb(KeyStretches other, int fileOffset) {
    for (Stretch next : other.stretches) {
      stretches.add(
          new Stretch(
              next.firstKey,
              next.length,
              next.present,
              next.file + fileOffset,
              next.firstPosition));
      firstKeys = null;
    }
    other.stretches.clear();
    other.firstKeys = null;
  }

  /** Reports the rows that have these keys, and returns the keys of which more are wanted. */
  List<RowKey> find(
      Collection<RowKey> keys, KeyIndex.Liveness liveness, KeyIndex.FileMatches matches) {
    if (stretches.isEmpty()) {
      return new ArrayList<>(keys);
    }
    if (firstKeys == null) {
      Map<Boolean, List<Stretch>> byLiveness =
          stretches.stream().collect(Collectors.partitioningBy(each -> each.hasLiveRow(liveness)));
      requireNonNull(byLiveness.get(false)).forEach(dead -> quota.giveBack(dead.bytes()));
      stretches.clear();
      stretches.addAll(requireNonNull(byLiveness.get(true)));
      stretches.sort(Comparator.comparingLong(Stretch::firstKey));
      firstKeys = stretches.stream().mapToLong(Stretch::firstKey).toArray();
    }
    List<RowKey> left = new ArrayList<>(keys.size());
    for (RowKey key : keys) {
      if (!(new CellReader(key.bytes()).readCell(LakeType.LONG) instanceof Long number)
          || wantsMore(firstKeys, key, number, liveness, matches)) {
        left.add(key);
      }
    }
    return left;
  }

  /** Stretches may overlap, but only those that begin just below a key can reach it. */
  private boolean wantsMore(
      long[] firsts,
      RowKey key,
      long number,
      KeyIndex.Liveness liveness,
      KeyIndex.FileMatches matches) {
    int found = Arrays.binarySearch(firsts, number);
    int last = found < 0 ? -found - 2 : found;
    while (last + 1 < firsts.length && firsts[last + 1] == number) {
      last++;
    }
    for (int i = last;
        i >= 0 && Long.compareUnsigned(number - firsts[i], KeyIndex.MAX_STRETCH_SPAN) < 0;
        i--) {
      Stretch stretch = stretches.get(i);
      int position = stretch.positionOf((int) (number - firsts[i]));
      if (position >= 0
          && liveness.isLive(stretch.file, position)
          && !matches.accept(key, stretch.file, position)) {
        return false;
      }
    }
    return true;
  }

  void clear() {
    stretches.forEach(stretch -> quota.giveBack(stretch.bytes()));
    stretches.clear();
    firstKeys = null;
  }
}
