package io.lakeferry.sink.hudi.s3;

import io.lakeferry.common.TableException;
import io.lakeferry.sink.work.WorkDir;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** An object that waits in the work folder until all of it has been written. */
final class Upload extends OutputStream {
  /** The most that S3 takes, or copies, in one request. A request in parts could not be fenced. */
  private static final long MOST_BYTES = 5L << 30;

  private static final int BUFFER_BYTES = 64 << 10;

  private final WorkDir workDir;
  private final Path file;
  private final Path name;
  private @Nullable OutputStream out;
  private long size;
  private boolean torn;

  Upload(WorkDir workDir, Path name) {
    this.workDir = workDir;
    this.file = workDir.newFile("upload");
    this.name = name;
    try {
      out = new BufferedOutputStream(Files.newOutputStream(file), BUFFER_BYTES);
    } catch (IOException e) {
      throw workDir.writeFailed(e);
    }
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
    if (out == null || torn) {
      throw incomplete();
    }
    torn = true;
    if (size + length > MOST_BYTES) {
      throw new TableException(
          "%s would be larger than the 5 GB that S3 copies at once. Ask for smaller files, and give full.refresh a new value on the source."
              .formatted(S3Paths.url(name)));
    }
    workDir.reserve(length);
    size += length;
    try {
      out.write(bytes, offset, length);
    } catch (IOException e) {
      throw workDir.writeFailed(e);
    }
    torn = false;
  }

  synchronized long size() {
    return size;
  }

  /** Ends the writing. Hudi swallows some failures, so one is remembered until here. */
  synchronized Path whole() throws IOException {
    close();
    if (torn) {
      throw incomplete();
    }
    return file;
  }

  private IOException incomplete() {
    return new IOException("Could not write all of " + S3Paths.url(name));
  }

  @Override
  public synchronized void close() {
    OutputStream open = out;
    out = null;
    if (open != null) {
      try {
        open.close();
      } catch (IOException e) {
        torn = true;
        throw workDir.writeFailed(e);
      }
    }
  }

  synchronized void delete() {
    try {
      close();
    } finally {
      workDir.delete(file, size);
      size = 0;
      torn = true;
    }
  }
}
