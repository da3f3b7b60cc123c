package io.lakeferry.sink.write;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.model.LogPosition;
import io.lakeferry.common.parquet.BatchConsumer;
import io.lakeferry.common.parquet.RowGroup;
import io.lakeferry.sink.lake.Appender;
import io.lakeferry.sink.lake.LakeTable;
import io.lakeferry.sink.lake.TableEdit;
import io.lakeferry.sink.sequence.LoadedChunk;
import io.lakeferry.sink.sequence.TableLoad;
import io.lakeferry.sink.work.MemoryAllowance;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * The data files of a load that makes its table anew, until they are committed. Several threads
 * write its chunks at once.
 */
final class LoadFiles implements AutoCloseable {
  private final LakeTable table;
  private final TableLoad load;
  private final WriterPool writers;
  private final Queue<KeptFile> kept = new ConcurrentLinkedQueue<>();
  private @Nullable TableEdit edit;
  private volatile boolean abandoned;

  /** An appender that stays open between chunks, and the memory that is set aside for it. */
  private record KeptFile(Appender appender, long bytes) {}

  LoadFiles(LakeTable table, TableLoad load, WriterPool writers) {
    this.table = table;
    this.load = load;
    this.writers = writers;
  }

  private synchronized TableEdit edit() {
    if (edit == null) {
      edit = table.replace(LoadedRows.first(load, LogPosition.ZERO).schema());
    }
    return edit;
  }

  void write(LoadedChunk chunk) {
    if (abandoned) {
      return;
    }
    KeptFile file = keptFile();
    if (file == null) {
      try (Appender appender = edit().appender()) {
        append(chunk, appender);
      }
      return;
    }
    try {
      append(chunk, file.appender);
    } finally {
      kept.add(file);
    }
  }

  /** An open file or a new one, unless the task or the worker has as many as it may keep. */
  private @Nullable KeptFile keptFile() {
    // Its open pages and dictionaries come on top of its row group.
    long bytes = MemoryAllowance.rowGroupBytes(MemoryAllowance.current().bytes()) / 2 * 3;
    KeptFile reused = kept.poll();
    if (reused != null && reused.bytes <= 2 * bytes) {
      return reused;
    }
    if (reused != null) {
      // The worker has become much busier, and other loads need a part of this memory.
      close(reused);
    }
    if (!writers.tryToKeepFile(bytes)) {
      return null;
    }
    try {
      return new KeptFile(edit().appender(), bytes);
    } catch (RuntimeException | Error e) {
      writers.releaseFile(bytes);
      throw e;
    }
  }

  private void close(KeptFile file) {
    writers.releaseFile(file.bytes);
    file.appender.close();
  }

  private void append(LoadedChunk chunk, Appender appender) {
    LoadedRows.first(load, chunk.snapshotAt())
        .read(
            chunk,
            new BatchConsumer() {
              @Override
              public void append(ColumnBatch rows) {
                checkWanted();
                appender.append(rows);
              }

              @Override
              public void append(RowGroup rows) {
                checkWanted();
                appender.append(rows);
              }
            });
  }

  private void checkWanted() {
    if (abandoned) {
      throw new CancellationException();
    }
  }

  /** Finishes the files that no chunk is being written to. */
  void closeFiles() {
    for (KeptFile file = kept.poll(); file != null; file = kept.poll()) {
      close(file);
    }
  }

  /** The edit with all the files, once every chunk is written. */
  TableEdit finish() {
    closeFiles();
    return edit();
  }

  /** Stops the chunks that are being written, at their next batch or row group. */
  void abandon() {
    abandoned = true;
  }

  @Override
  public synchronized void close() {
    // Closing the edit discards the files that are still open.
    kept.forEach(file -> writers.releaseFile(file.bytes));
    kept.clear();
    if (edit != null) {
      edit.close();
    }
  }
}
