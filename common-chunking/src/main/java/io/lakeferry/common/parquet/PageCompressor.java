package io.lakeferry.common.parquet;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The page compressor serves the columns of one row group at a time. It compresses their pages with
 * zstd, and counts the bytes that wait for the group's end. A subclass may use another codec.
 */
public class PageCompressor implements AutoCloseable {
  /** The level of zstd that sources use. */
  public static final int FAST_LEVEL = 1;

  private static final int MAX_ONE_PIECE_BYTES = 4 << 20;
  private static final int MIN_PAGE_BYTES = 4 << 10;
  private static final int MAX_PAGE_BYTES = 1 << 20;

  /** A page's objects, which outweigh the bytes of a page that is mostly NULL. */
  private static final int PAGE_OVERHEAD = 400;

  /** With its table and the slack of its arrays. */
  private static final int HEAP_PER_DICTIONARY_BYTE = 3;

  final EncodingBuffers scratch = new EncodingBuffers();
  private final int level;
  private final long rowGroupBytes;
  private final ZstdCompressCtx zstd = new ZstdCompressCtx();
  private final PageBuffer joined = new PageBuffer();
  private byte[] packed = {};
  private int columns;
  private long heldBytes;
  private long statisticsBytes;
  private long lentBytes;

  /** The open pages and dictionaries of all columns take about a third of {@code rowGroupBytes}. */
  public PageCompressor(int level, long rowGroupBytes) {
    this.level = level;
    this.rowGroupBytes = rowGroupBytes;
    zstd.setLevel(level);
  }

  /**
   * Says how many columns there are now. Each has an open page, so wide tables get smaller ones.
   */
  public final void serve(int columnCount) {
    columns = columnCount;
  }

  final int pageBytes() {
    return (int)
        Math.max(
            MIN_PAGE_BYTES, Math.min(MAX_PAGE_BYTES, rowGroupBytes / 4 / Math.max(1, columns)));
  }

  /** Lets a dictionary grow past its column's share, at the cost of ending the row group sooner. */
  final boolean tryToLend(int bytes) {
    boolean room = lentBytes + bytes <= rowGroupBytes / 12;
    lentBytes += room ? bytes : 0;
    return room;
  }

  /** The result shares nothing with the parts, whose buffers can be reused. */
  final ParquetPage page(
      ParquetPage.Content content,
      int values,
      int rows,
      PageStatistics statistics,
      List<ByteBuffer> parts) {
    int plainBytes = 0;
    for (ByteBuffer part : parts) {
      plainBytes = Math.addExact(plainBytes, part.remaining());
    }
    Pieces pieces = new Pieces();
    try {
      compress(parts, plainBytes, pieces);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot compress a page", e);
    }
    heldBytes += pieces.size;
    statisticsBytes += PAGE_OVERHEAD + statistics.boundBytes();
    return new ParquetPage(content, values, rows, statistics, plainBytes, pieces.all);
  }

  /** Writes the parts, each of which lies in an array, as one compressed page. */
  @SuppressWarnings("ByteBufferBackingArray") // Every part wraps a whole array.
  protected void compress(List<ByteBuffer> parts, int plainBytes, OutputStream out)
      throws IOException {
    if (plainBytes > MAX_ONE_PIECE_BYTES) {
      try (OutputStream stream = new ZstdOutputStreamNoFinalizer(out, level)) {
        for (ByteBuffer part : parts) {
          stream.write(part.array(), part.position(), part.remaining());
        }
      }
      return;
    }
    joined.clear();
    for (ByteBuffer part : parts) {
      joined.write(part.array(), part.position(), part.remaining());
    }
    int bound = (int) Zstd.compressBound(plainBytes);
    if (packed.length < bound) {
      packed = new byte[bound];
    }
    out.write(
        packed, 0, zstd.compressByteArray(packed, 0, packed.length, joined.array(), 0, plainBytes));
  }

  public final long heldBytes() {
    return heldBytes;
  }

  public final long heapBytes() {
    return heldBytes + statisticsBytes + HEAP_PER_DICTIONARY_BYTE * lentBytes;
  }

  public final void rowGroupEnded() {
    statisticsBytes = 0;
    lentBytes = 0;
    heldBytes = 0;
  }

  @Override
  public void close() {
    zstd.close();
  }

  /** Unlike a growing array, this never holds a huge value twice. */
  private static final class Pieces extends OutputStream {
    private final List<byte[]> all = new ArrayList<>(1);
    private long size;

    @Override
    public void write(int value) {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
      all.add(Arrays.copyOfRange(bytes, offset, offset + length));
      size += length;
    }
  }
}
