package io.lakeferry.sink.hudi;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;

/** Presents local files, and the blocks within log files, to Parquet. */
final class Streams {
  private static final int BUFFER_BYTES = 64 << 10;

  private Streams() {}

  static OutputStream create(Path file) throws IOException {
    return new BufferedOutputStream(
        Files.newOutputStream(file, StandardOpenOption.CREATE_NEW), BUFFER_BYTES);
  }

  static void sync(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      channel.force(true);
    }
  }

  static DelegatingPositionOutputStream counting(OutputStream out) {
    return new DelegatingPositionOutputStream(out) {
      private long position;

      @Override
      public long getPos() {
        return position;
      }

      @Override
      public void write(int value) throws IOException {
        out.write(value);
        position++;
      }

      @Override
      public void write(byte[] bytes) throws IOException {
        write(bytes, 0, bytes.length);
      }

      // The JDK copies each write into native memory, so a huge one goes in slices.
      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        for (int done = 0; done < length; done += BUFFER_BYTES) {
          out.write(bytes, offset + done, Math.min(BUFFER_BYTES, length - done));
        }
        position += length;
      }
    };
  }

  /** Some bytes of a file that are a Parquet file of their own. */
  record Range(Path file, long start, long length) implements InputFile {
    @Override
    public long getLength() {
      return length;
    }

    @Override
    public SeekableInputStream newStream() throws IOException {
      FileChannel channel = FileChannel.open(file);
      return new DelegatingSeekableInputStream(Channels.newInputStream(channel.position(start))) {
        @Override
        public long getPos() throws IOException {
          return channel.position() - start;
        }

        @Override
        public void seek(long position) throws IOException {
          channel.position(start + position);
        }
      };
    }
  }
}
