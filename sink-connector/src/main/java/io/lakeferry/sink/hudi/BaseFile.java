package io.lakeferry.sink.hudi;

import io.lakeferry.sink.hudi.timeline.StagedFile;
import io.lakeferry.sink.hudi.timeline.Store;
import io.lakeferry.sink.parquet.FileLimits;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * A base file that is being written.
 *
 * @param follows the version of its group that it is made from, if any
 */
record BaseFile(
    String partition,
    String fileId,
    Store store,
    Path path,
    Optional<Change> follows,
    RowsWriter rows,
    FileLimits limits)
    implements AutoCloseable {

  /** What sets a version apart from the one before. Other rows that were added are inserts. */
  record Change(String previousInstant, long updates, long deletes) {}

  boolean isFull() {
    return rows.count() >= limits.rows() || rows.bytes() >= limits.bytes();
  }

  StagedFile finish() {
    try {
      rows.finish();
      store.finish(path);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write " + path, e);
    }
    long updates = Math.min(rows.added(), follows.map(Change::updates).orElse(0L));
    return new StagedFile(
        partition,
        fileId,
        path,
        false,
        follows.map(Change::previousInstant),
        rows.count(),
        rows.added() - updates,
        updates,
        follows.map(Change::deletes).orElse(0L));
  }

  @Override
  public void close() {
    rows.close();
  }
}
