package io.lakeferry.sink.iceberg.catalog;

import io.lakeferry.sink.work.WorkDir;
import java.io.IOException;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * A new object, whose bytes wait in {@code work.dir}. They count against its limit until the object
 * is closed, because a slow store may not have taken any part before then.
 */
record Upload(OutputFile object, WorkDir workDir) implements OutputFile {
  private static final int RESERVATION_BYTES = 64 << 10;

  @Override
  public PositionOutputStream create() {
    return new Stream(object.create(), workDir);
  }

  @Override
  public PositionOutputStream createOrOverwrite() {
    return new Stream(object.createOrOverwrite(), workDir);
  }

  @Override
  public String location() {
    return object.location();
  }

  @Override
  public InputFile toInputFile() {
    return object.toInputFile();
  }

  @Override
  public String toString() {
    return location();
  }

  private interface Step {
    void run() throws IOException;
  }

  /** Iceberg's stream takes a second close for a success. This one keeps failing. */
  private static final class Stream extends PositionOutputStream {
    private final PositionOutputStream staged;
    private final WorkDir workDir;
    private long written;
    private long reserved;
    private @Nullable RuntimeException failure;

    Stream(PositionOutputStream staged, WorkDir workDir) {
      this.staged = staged;
      this.workDir = workDir;
    }

    @Override
    public long getPos() {
      return written;
    }

    @Override
    public void write(int value) throws IOException {
      attempt(1, () -> staged.write(value));
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      attempt(length, () -> staged.write(bytes, offset, length));
    }

    @Override
    public void flush() throws IOException {
      attempt(0, staged::flush);
    }

    @Override
    public void close() throws IOException {
      // Only closing removes the staged parts, so it happens after a failure too.
      try (staged) {
        attempt(0, staged::close);
      } finally {
        workDir.release(reserved);
        reserved = 0;
      }
    }

    private void attempt(int bytes, Step step) throws IOException {
      if (failure != null) {
        throw new IOException("The upload has failed: " + failure.getMessage(), failure);
      }
      try {
        if (bytes > 0 && written + bytes > reserved) {
          long more = Math.max(bytes, RESERVATION_BYTES);
          workDir.reserve(more);
          reserved += more;
        }
        step.run();
        written += bytes;
      } catch (IOException e) {
        // The SDK's failures are unchecked, so this one is the disk's.
        failure = workDir.writeFailed(e);
        throw failure;
      } catch (RuntimeException e) {
        failure = e;
        throw e;
      }
    }
  }
}
