package io.lakeferry.cli.verify;

import io.lakeferry.sink.work.WorkDir;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/**
 * One side's rows as hashes, in buckets by the hash of their key. Each bucket's count and checksum
 * are in memory. The hashes wait on disk, so that a bucket that differs costs no second scan.
 */
final class Ledger implements AutoCloseable {
  static final int FILES = 256;
  static final int BUCKETS_PER_FILE = 256;
  private static final int BUCKETS = FILES * BUCKETS_PER_FILE;
  private static final int ENTRY_BYTES = 2 * Long.BYTES + 2 * Integer.BYTES;
  private static final int BUFFER_BYTES = 340 * ENTRY_BYTES;

  private final WorkDir folder;
  private final long[] counts = new long[BUCKETS];
  private final long[] checksums = new long[BUCKETS];
  private final Map<Integer, Path> files = new HashMap<>();
  private final ByteBuffer[] buffers = new ByteBuffer[FILES];

  /** Takes a hashed row. */
  @FunctionalInterface
  interface Entries {
    void add(long key, long row, int stamp, int place);
  }

  Ledger(WorkDir folder) {
    this.folder = folder;
    Arrays.setAll(buffers, file -> ByteBuffer.allocate(BUFFER_BYTES));
  }

  static int bucketOf(long key) {
    return (int) (key & (BUCKETS - 1));
  }

  /** Any thread may call it, before the first call of another method. */
  @SuppressWarnings("ByteBufferBackingArray") // The buffers are allocated here.
  synchronized void add(long key, long row, int stamp, int place) {
    int bucket = bucketOf(key);
    counts[bucket]++;
    checksums[bucket] += row;
    int file = bucket / BUCKETS_PER_FILE;
    ByteBuffer buffer = buffers[file].putLong(key).putLong(row).putInt(stamp).putInt(place);
    if (!buffer.hasRemaining()) {
      Path path = files.computeIfAbsent(file, any -> folder.newFile("hashes"));
      try {
        Files.write(path, buffer.array(), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
      } catch (IOException e) {
        throw new UncheckedIOException("Cannot write " + path + ". Give --work-dir more room", e);
      }
      buffer.clear();
    }
  }

  long rows() {
    return Arrays.stream(counts).sum();
  }

  long rows(int bucket) {
    return counts[bucket];
  }

  boolean agreesWith(Ledger other, int bucket) {
    return counts[bucket] == other.counts[bucket] && checksums[bucket] == other.checksums[bucket];
  }

  /** Hands over the rows of some buckets, which are all of one file. */
  void read(BitSet buckets, Entries entries) {
    int file = buckets.nextSetBit(0) / BUCKETS_PER_FILE;
    Path path = files.get(file);
    if (path != null) {
      try (InputStream in = Files.newInputStream(path)) {
        byte[] block = new byte[BUFFER_BYTES];
        while (in.readNBytes(block, 0, block.length) > 0) {
          read(ByteBuffer.wrap(block), buckets, entries);
        }
      } catch (IOException e) {
        throw new UncheckedIOException("Cannot read " + path, e);
      }
    }
    read(buffers[file].duplicate().flip(), buckets, entries);
  }

  private static void read(ByteBuffer block, BitSet buckets, Entries entries) {
    while (block.hasRemaining()) {
      long key = block.getLong();
      long row = block.getLong();
      int stamp = block.getInt();
      int place = block.getInt();
      if (buckets.get(bucketOf(key))) {
        entries.add(key, row, stamp, place);
      }
    }
  }

  @Override
  public void close() {
    files.values().forEach(path -> folder.delete(path, 0));
  }
}
