package io.lakeferry.sink.hudi.timeline;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A file that is on disk once it is closed. After a failed write, closing deletes it and fails too:
 * Hudi publishes whatever closes without an error.
 */
final class SyncedOutput extends OutputStream {
  private final Path path;
  private final FileOutputStream file;
  private boolean torn;
  private boolean closed;

  SyncedOutput(Path path) throws IOException {
    this.path = path;
    file = new FileOutputStream(path.toFile());
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    try {
      file.write(bytes, offset, length);
    } catch (IOException e) {
      torn = true;
      throw e;
    }
  }

  @Override
  public void close() throws IOException {
    if (!closed) {
      closed = true;
      try (file) {
        file.getFD().sync();
      } catch (IOException e) {
        torn = true;
        Files.deleteIfExists(path);
        throw e;
      }
    }
    if (torn) {
      Files.deleteIfExists(path);
      throw new IOException("Could not write all of " + path);
    }
  }
}
