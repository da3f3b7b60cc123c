package io.lakeferry.common.store;

import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/**
 * An output stream that never recovers: after one failure every later call fails too, {@code close}
 * included. Iceberg and Hudi both drop some exceptions and publish whatever closes without one, so
 * an ordinary stream could leave half a file in a table.
 */
public abstract class FailFastOutputStream extends OutputStream {
  /** The JDK copies each write to a file into native memory, so a huge one goes in slices. */
  private static final int SLICE_BYTES = 64 << 10;

  private final OutputStream out;
  private final String name;
  private long size;
  private boolean closed;
  private @Nullable Exception failure;

  private interface Step {
    void run() throws IOException;
  }

  /** The name is what error messages call the file. */
  protected FailFastOutputStream(OutputStream out, String name) {
    this.out = out;
    this.name = name;
  }

  /** Called before so many bytes are written. It refuses them by throwing. */
  protected void beforeWrite(int bytes) throws IOException {}

  /** Called once, after all bytes were flushed without a failure and before the stream closes. */
  protected void beforeClose() throws IOException {}

  /** Returns the exception to report for the first I/O failure. */
  protected Exception explain(IOException cause) {
    return cause;
  }

  /** The number of bytes written so far. */
  public synchronized long size() {
    return size;
  }

  @Override
  public void write(int value) throws IOException {
    append(1, () -> out.write(value));
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    append(
        length,
        () -> {
          for (int done = 0; done < length; done += SLICE_BYTES) {
            out.write(bytes, offset + done, Math.min(SLICE_BYTES, length - done));
          }
        });
  }

  private synchronized void append(int bytes, Step write) throws IOException {
    if (closed) {
      throw new IOException("Cannot write " + name + ": it is closed");
    }
    attempt(
        () -> {
          beforeWrite(bytes);
          write.run();
        });
    size += bytes;
  }

  @Override
  public synchronized void flush() throws IOException {
    attempt(closed ? () -> {} : out::flush);
  }

  @Override
  public synchronized void close() throws IOException {
    try (out) {
      flush();
      if (!closed) {
        attempt(this::beforeClose);
        attempt(out::close);
      }
    } finally {
      closed = true;
    }
  }

  private void attempt(Step step) throws IOException {
    if (failure == null) {
      try {
        step.run();
        return;
      } catch (IOException e) {
        failure = explain(e);
      } catch (RuntimeException e) {
        failure = e;
      }
      if (failure instanceof RuntimeException unchecked) {
        throw unchecked;
      }
    }
    throw new IOException("Cannot write %s: %s".formatted(name, failure.getMessage()), failure);
  }
}
