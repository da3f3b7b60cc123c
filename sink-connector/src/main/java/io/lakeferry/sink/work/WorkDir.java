package io.lakeferry.sink.work;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One task's scratch folder. Nothing in it is needed after a restart. Whoever writes here reserves
 * the bytes first. Thread-safe.
 */
public final class WorkDir implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(WorkDir.class);
  private static final String PREFIX = "lakeferry-work-";

  private static final int AMPLE_ROOM_FACTOR = 16;

  private final Path folder;
  private final long maxBytes;
  private final AtomicLong usedBytes = new AtomicLong();
  private final AtomicLong files = new AtomicLong();
  private WorkDirLock claim;
  private boolean closed;

  /** Makes a private folder under {@code parent}, and removes those that dead tasks left there. */
  public WorkDir(Path parent, long maxBytes) {
    this.maxBytes = maxBytes;
    try {
      Files.createDirectories(parent);
      WorkDirLock.removeAbandoned(parent, PREFIX);
      folder = Files.createTempDirectory(parent, PREFIX);
      claim = new WorkDirLock(folder);
    } catch (IOException e) {
      throw new UncheckedIOException(
          "Cannot write to work.dir %s (%s). Point it at a folder that the worker may write to."
              .formatted(parent, e),
          e);
    }
  }

  /** A path that no file has yet. */
  public Path newFile(String kind) {
    try {
      restore();
    } catch (IOException e) {
      throw full(e);
    }
    return folder.resolve(kind + "-" + files.incrementAndGet());
  }

  /** Makes the folder and its claim again if someone has deleted them. */
  private synchronized void restore() throws IOException {
    if (!closed && !claim.exists()) {
      LOG.warn("{} was wiped. Its tables go on from the lake's progress; nothing is lost.", folder);
      claim = claim.renew();
    }
  }

  public void reserve(long bytes) {
    if (usedBytes.addAndGet(bytes) > maxBytes) {
      usedBytes.addAndGet(-bytes);
      throw new WorkDirFullException(
          ("The spool, the key index, uploads and the rows being sorted in %s need more than the %d MB of work.dir.max.mb. Raise it, then"
                  + " restart the task. Nothing is lost.")
              .formatted(folder, maxBytes >> 20),
          null);
    }
  }

  /**
   * Whether so little of its limit and its disk is in use that saving room is not worth any time.
   */
  public boolean hasAmpleRoom() {
    return usedBytes.get()
        < Math.min(maxBytes, folder.toFile().getUsableSpace()) / AMPLE_ROOM_FACTOR;
  }

  /** For a library that names and deletes its own files. */
  public Path folder() {
    return folder;
  }

  /** Gives back the bytes of files that are gone. */
  public void release(long reservedBytes) {
    usedBytes.addAndGet(-reservedBytes);
  }

  /** Deletes a file, and gives back the bytes that were reserved for it. */
  public void delete(Path file, long reservedBytes) {
    release(reservedBytes);
    try {
      Files.deleteIfExists(file);
    } catch (IOException e) {
      LOG.warn("Cannot delete {}", file, e);
    }
  }

  /**
   * What to throw when a write in this folder fails. If a file was only deleted, that is no {@link
   * WorkDirFullException}, so the table tries again.
   */
  public RuntimeException writeFailed(IOException cause) {
    boolean missing =
        cause instanceof NoSuchFileException || cause instanceof FileNotFoundException;
    return missing && takesFiles() ? readFailed(cause) : full(cause);
  }

  /** The older file classes report a full disk and a missing file with the same exception. */
  private boolean takesFiles() {
    try {
      Files.delete(Files.createFile(newFile("probe")));
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  /** What to throw when a file of this folder cannot be read. */
  public UncheckedIOException readFailed(IOException cause) {
    return new UncheckedIOException(
        "A file in work.dir is gone or unreadable (%s). It is made again from Kafka and the lake, and nothing is lost. Keep cleaning jobs out of %s."
            .formatted(cause, folder),
        cause);
  }

  private WorkDirFullException full(IOException cause) {
    return new WorkDirFullException(
        ("Cannot write to %s (%s). Free space there or point work.dir at a larger disk, then restart the"
                + " task. Nothing is lost.")
            .formatted(folder, cause.getMessage()),
        cause);
  }

  public long usedBytes() {
    return usedBytes.get();
  }

  public long maxBytes() {
    return maxBytes;
  }

  @Override
  public synchronized void close() {
    closed = true;
    try {
      claim.removeFolder();
    } catch (IOException e) {
      LOG.warn("Cannot delete {}", folder, e);
    }
  }
}
