package io.lakeferry.sink.partition;

import com.github.luben.zstd.Zstd;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.sink.work.WorkDir;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.NoSuchElementException;

/**
 * A sorted run is a scratch file of sorted rows, in blocks. Compressing those takes a fifth of a
 * sort's time, so it is done only once the work folder begins to fill. A run holds no file open
 * between calls.
 */
final class SortedRun implements Iterable<SortableRow> {
  private static final int BLOCK_BYTES = 64 << 10;
  private static final int HEADER_BYTES = 2 * Integer.BYTES;

  /** This level leaves out the entropy coding, which would take longer than the sorting. */
  private static final int FAST = -1;

  private final WorkDir workDir;
  private final Path path;
  private final boolean compressed;
  private long fileBytes;
  private int maxBlockBytes;

  /** Leaves nothing behind if it fails. */
  static SortedRun write(WorkDir workDir, Iterator<SortableRow> sorted) {
    SortedRun run = new SortedRun(workDir);
    boolean written = false;
    try {
      run.fill(sorted);
      written = true;
      return run;
    } catch (IOException e) {
      throw workDir.writeFailed(e);
    } finally {
      if (!written) {
        run.delete();
      }
    }
  }

  private SortedRun(WorkDir workDir) {
    this.workDir = workDir;
    this.path = workDir.newFile("sort");
    this.compressed = !workDir.hasAmpleRoom();
  }

  private void fill(Iterator<SortableRow> sorted) throws IOException {
    CellWriter block = new CellWriter();
    try (OutputStream out = Files.newOutputStream(path)) {
      while (sorted.hasNext()) {
        SortableRow row = sorted.next();
        block.writeBytes(row.bytes);
        block.writeInt(row.partitionEnd);
        block.writeInt(row.keyEnd);
        block.writeInt(row.tag());
        if (block.size() >= BLOCK_BYTES || !sorted.hasNext()) {
          writeBlock(block, out);
          block.clear();
        }
      }
    }
  }

  private void writeBlock(CellWriter block, OutputStream out) throws IOException {
    byte[] packed = block.buffer();
    int length = block.size();
    if (compressed) {
      packed = new byte[Math.toIntExact(Zstd.compressBound(length))];
      length =
          (int) Zstd.compressByteArray(packed, 0, packed.length, block.buffer(), 0, length, FAST);
    }
    workDir.reserve((long) HEADER_BYTES + length);
    fileBytes += HEADER_BYTES + length;
    maxBlockBytes = Math.max(maxBlockBytes, block.size());
    out.write(ByteBuffer.allocate(HEADER_BYTES).putInt(length).putInt(block.size()).array());
    for (int done = 0; done < length; done += 2 * BLOCK_BYTES) {
      // The JDK copies each write into native memory, so a huge row goes in slices.
      out.write(packed, done, Math.min(2 * BLOCK_BYTES, length - done));
    }
  }

  int maxBlockBytes() {
    return maxBlockBytes;
  }

  /** The most that an iterator holds: a block, and a row taken from it. */
  long readerBytes() {
    return 2L * maxBlockBytes;
  }

  @Override
  public Iterator<SortableRow> iterator() {
    return new RunIterator();
  }

  void delete() {
    workDir.delete(path, fileBytes);
    fileBytes = 0;
  }

  private final class RunIterator implements Iterator<SortableRow> {
    private final long end = fileBytes;
    private CellReader block = new CellReader(new byte[0]);
    private long position;

    @Override
    public boolean hasNext() {
      return block.remaining() > 0 || position < end;
    }

    @Override
    public SortableRow next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      if (block.remaining() == 0) {
        readBlock();
      }
      return new SortableRow(block.readBytes(), block.readInt(), block.readInt(), block.readInt());
    }

    private void readBlock() {
      try (RandomAccessFile in = new RandomAccessFile(path.toFile(), "r")) {
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
        in.seek(position);
        in.readFully(header.array());
        byte[] packed = new byte[header.getInt()];
        in.readFully(packed);
        position += HEADER_BYTES + packed.length;
        block = new CellReader(compressed ? Zstd.decompress(packed, header.getInt()) : packed);
      } catch (IOException e) {
        throw workDir.readFailed(e);
      }
    }
  }
}
