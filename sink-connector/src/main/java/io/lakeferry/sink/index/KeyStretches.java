package io.lakeferry.sink.index;

import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.RowKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A stretch is some neighbouring rows whose integer keys count up by one, as a sequence gives them.
 * It takes one small entry in memory, where its rows would each take one on disk.
 */
final class KeyStretches {
  /** This bounds the heap to about 10 MB, and is enough for a billion rows. */
  private static final int MAX_STRETCHES = 1 << 18;

  private record Stretch(long firstKey, int length, int file, int firstPosition) {}

  private final List<Stretch> stretches = new ArrayList<>();

  /** The first keys in order, or null while some stretches have yet to be sorted in. */
  private long @Nullable [] firstKeys = {};

  /** Returns false if there is no room for it. */
  boolean add(long firstKey, int length, int file, int firstPosition) {
    if (stretches.size() >= MAX_STRETCHES) {
      return false;
    }
    stretches.add(new Stretch(firstKey, length, file, firstPosition));
    firstKeys = null;
    return true;
  }

  void absorb(KeyStretches other, int fileOffset) {
    for (Stretch next : other.stretches) {
      stretches.add(
          new Stretch(next.firstKey, next.length, next.file + fileOffset, next.firstPosition));
      firstKeys = null;
    }
    other.clear();
  }

  /** Reports the rows that have these keys, and returns the keys of which more are wanted. */
  List<RowKey> find(
      Collection<RowKey> keys, KeyIndex.Liveness liveness, KeyIndex.FileMatches matches) {
    if (stretches.isEmpty()) {
      return new ArrayList<>(keys);
    }
    if (firstKeys == null) {
      stretches.removeIf(
          each ->
              IntStream.range(0, each.length)
                  .noneMatch(row -> liveness.isLive(each.file, each.firstPosition + row)));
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
        i >= 0 && Long.compareUnsigned(number - firsts[i], KeyIndex.MAX_STRETCH_ROWS) < 0;
        i--) {
      Stretch stretch = stretches.get(i);
      int offset = (int) (number - firsts[i]);
      int position = stretch.firstPosition + offset;
      if (offset < stretch.length
          && liveness.isLive(stretch.file, position)
          && !matches.accept(key, stretch.file, position)) {
        return false;
      }
    }
    return true;
  }

  void clear() {
    stretches.clear();
    firstKeys = null;
  }
}
