package io.lakeferry.sink.hudi;

import io.lakeferry.sink.hudi.timeline.StagedFile;
import io.lakeferry.sink.parquet.FileLimits;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Optional;

/** A base file that is being written. */
record BaseFile(
    String fileId, Path path, Optional<String> previousInstant, RowsWriter rows, FileLimits limits)
    implements AutoCloseable {
  boolean isFull() {
    return rows.count() >= limits.rows() || rows.bytes() >= limits.bytes();
  }

  StagedFile finish() {
    return finish(0, 0);
  }

  /** The rows that were added and are no updates count as inserts. */
  StagedFile finish(long updates, long deletes) {
    try {
      rows.finish();
      Streams.sync(path);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write " + path, e);
    }
    return new StagedFile(
        fileId,
        path,
        false,
        previousInstant,
        rows.count(),
        rows.added() - updates,
        updates,
        deletes);
  }

  @Override
  public void close() {
    rows.close();
  }
}
