package io.lakeferry.sink.hudi;

import io.lakeferry.sink.hudi.timeline.Store;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;

/** Presents stored files, and the blocks within log files, to Parquet. */
final class Streams {
  private static final int BUFFER_BYTES = 64 << 10;

  private Streams() {}

  static OutputStream create(Path file) throws IOException {
    return new BufferedOutputStream(
        Files.newOutputStream(file, StandardOpenOption.CREATE_NEW), BUFFER_BYTES);
  }

  /** Some bytes of a file that are a Parquet file of their own. */
  record Range(Store store, Path file, long start, long length) implements InputFile {
    @Override
    public long getLength() {
      return length;
    }

    @Override
    public SeekableInputStream newStream() throws IOException {
      SeekableByteChannel channel = store.open(file);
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
