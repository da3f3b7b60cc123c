package io.lakeferry.common.store;

import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Writes a local file that outlasts a power cut, name and all, once it has been closed. If any of
 * it could not be written, closing deletes the file and fails.
 */
public final class DurableOutputStream extends FailFastOutputStream {
  private static final int BUFFER_BYTES = 64 << 10;

  /**
   * While a large file is synced all at once, the disk keeps the small files of commits waiting.
   */
  private static final long SYNC_BYTES = 8 << 20;

  private final Path path;
  private final FileOutputStream file;
  private long syncedBytes;

  /** Creates or overwrites a file in a folder that exists. */
  public DurableOutputStream(Path path) throws IOException {
    this(path, new FileOutputStream(path.toFile()));
  }

  DurableOutputStream(Path path, FileOutputStream file) {
    super(new BufferedOutputStream(file, BUFFER_BYTES), path.toString());
    this.path = path;
    this.file = file;
  }

  @Override
  protected void beforeWrite(int bytes) throws IOException {
    if (size() - syncedBytes >= SYNC_BYTES) {
      file.getFD().sync();
      syncedBytes = size();
    }
  }

  @Override
  protected void beforeClose() throws IOException {
    file.getFD().sync();
    LocalFiles.syncFolder(LocalFiles.parent(path));
  }

  @Override
  public synchronized void close() throws IOException {
    try {
      super.close();
    } catch (IOException e) {
      Files.deleteIfExists(path); // Attempt after attempt would fill a disk that is short of room.
      throw e;
    }
  }
}
