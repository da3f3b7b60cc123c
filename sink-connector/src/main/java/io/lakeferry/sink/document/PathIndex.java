package io.lakeferry.sink.document;

import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** Finds a field's column by the bytes of its path, for one document column and one thread. */
final class PathIndex {
  private static final int BUCKETS = 1024;

  /** A column, with its place among the spread cells of a row. */
  static final class Entry {
    final SpreadColumn column;
    int place;
    private final byte[] path;
    private @Nullable Entry sameBucket;
    private @Nullable Entry follower;

    private Entry(SpreadColumn column, byte[] path) {
      this.column = column;
      this.path = path;
    }
  }

  private final @Nullable Entry[] buckets = new Entry[BUCKETS];
  private @Nullable Entry last;

  /** Documents mostly repeat the order of the one before, so it tries what followed last time. */
  @Nullable Entry find(FieldReader field) {
    Entry entry = last == null ? null : last.follower;
    if (entry == null || !field.hasPath(entry.path)) {
      entry = buckets[Math.floorMod(field.pathHash(), BUCKETS)];
      while (entry != null && !field.hasPath(entry.path)) {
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

  Entry add(SpreadColumn column) {
    byte[] path = column.path().getBytes(StandardCharsets.UTF_8);
    int bucket = Math.floorMod(hash(path, 0, path.length), BUCKETS);
    Entry entry = new Entry(column, path);
    entry.sameBucket = buckets[bucket];
    buckets[bucket] = entry;
    return entry;
  }

  static int hash(byte[] bytes, int from, int to) {
    int hash = 0;
    for (int i = from; i < to; i++) {
      hash = 31 * hash + bytes[i];
    }
    return hash;
  }
}
