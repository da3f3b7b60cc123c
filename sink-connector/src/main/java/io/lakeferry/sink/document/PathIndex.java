package io.lakeferry.sink.document;

import io.lakeferry.common.batch.FieldReader;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A path index finds a field's column by the bytes of its path. It serves one document column and
 * one thread.
 */
final class PathIndex {
  private static final int BUCKETS = 1024;

  /** An entry is a column with its position in the spread schema. */
  static final class IndexedPath {
    final FieldColumn column;
    final int place;
    private final byte[] path;
    private @Nullable IndexedPath sameBucket;
    private @Nullable IndexedPath follower;

    private IndexedPath(FieldColumn column, int place, byte[] path) {
      this.place = place;
      this.column = column;
      this.path = path;
    }

    private boolean hasPath(byte[] other, int from, int to) {
      return Arrays.equals(path, 0, path.length, other, from, to);
    }
  }

  private final @Nullable IndexedPath[] buckets = new IndexedPath[BUCKETS];
  private @Nullable IndexedPath last;

  @Nullable IndexedPath find(FieldReader field) {
    return find(field.pathBytes(), field.pathStart(), field.pathEnd());
  }

  @Nullable IndexedPath find(byte[] path) {
    return find(path, 0, path.length);
  }

  /** Documents mostly repeat the order of the one before, so it tries what followed last time. */
  @Nullable IndexedPath find(byte[] path, int from, int to) {
    IndexedPath entry = last == null ? null : last.follower;
    if (entry == null || !entry.hasPath(path, from, to)) {
      entry = buckets[bucket(path, from, to)];
      while (entry != null && !entry.hasPath(path, from, to)) {
        entry = entry.sameBucket;
      }
      if (entry == null) {
        return null;
      }
      if (last != null) {
        last.follower = entry;
      }
    }
    last = entry;
    return entry;
  }

  void add(FieldColumn column, int place) {
    byte[] path = column.path().getBytes(StandardCharsets.UTF_8);
    int bucket = bucket(path, 0, path.length);
    IndexedPath entry = new IndexedPath(column, place, path);
    entry.sameBucket = buckets[bucket];
    buckets[bucket] = entry;
  }

  private static int bucket(byte[] bytes, int from, int to) {
    int hash = 0;
    for (int i = from; i < to; i++) {
      hash = 31 * hash + bytes[i];
    }
    return Math.floorMod(hash, BUCKETS);
  }
}
