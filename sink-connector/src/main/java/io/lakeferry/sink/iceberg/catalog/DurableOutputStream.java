package io.lakeferry.sink.iceberg.catalog;

import static java.util.Objects.requireNonNull;

import io.lakeferry.sink.parquet.CountingStream;
import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.apache.iceberg.io.PositionOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * A local file that is on the disk, and in its folder, once it has been closed. After one failed
 * write every later call fails too, so a library that drops an exception cannot publish half a
 * file.
 */
final class DurableOutputStream extends PositionOutputStream {
  private static final int BUFFER_BYTES = 64 << 10;

  private interface Step {
    void run() throws IOException;
  }

  private final Path path;
  private final FileOutputStream file;
  private final CountingStream buffered;
  private boolean closed;
  private @Nullable IOException failure;

  DurableOutputStream(Path path, FileOutputStream file) {
    this.path = path;
    this.file = file;
    this.buffered = new CountingStream(new BufferedOutputStream(file, BUFFER_BYTES));
  }

  @Override
  public long getPos() {
    return buffered.getPos();
  }

  @Override
  public void write(int value) throws IOException {
    attempt(() -> buffered.write(value));
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    attempt(() -> buffered.write(bytes, offset, length));
  }

  @Override
  public void flush() throws IOException {
    attempt(buffered::flush);
  }

  @Override
  public void close() throws IOException {
    try (file) {
      attempt(this::sync);
    } finally {
      closed = true;
    }
  }

  private void sync() throws IOException {
    if (!closed) {
      buffered.flush();
      file.getFD().sync();
      syncFolder(requireNonNull(path.getParent()));
    }
  }

  static void syncFolder(Path folder) throws IOException {
    try (FileChannel channel = FileChannel.open(folder, StandardOpenOption.READ)) {
      channel.force(true);
    } catch (AccessDeniedException ignored) {
      // Windows cannot open a folder, and does not need to.
    }
  }

  private void attempt(Step step) throws IOException {
    if (failure == null) {
      try {
        step.run();
        return;
      } catch (IOException e) {
        failure = e;
      }
    }
    throw new IOException("Cannot write %s: %s".formatted(path, failure.getMessage()), failure);
  }
}
