package io.lakeferry.sink.write;

import io.lakeferry.sink.lake.Appender;
import io.lakeferry.sink.lake.LakeTable;
import io.lakeferry.sink.lake.TableEdit;
import io.lakeferry.sink.sequence.Load;
import io.lakeferry.sink.sequence.LoadedChunk;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** A load's files before they are committed. Several threads write its chunks. */
final class StagedLoad implements AutoCloseable {
  private final LakeTable table;
  private final Load load;
  private final Writers writers;
  private final Queue<Appender> kept = new ConcurrentLinkedQueue<>();
  private @Nullable TableEdit edit;
  private volatile boolean abandoned;

  StagedLoad(LakeTable table, Load load, Writers writers) {
    this.table = table;
    this.load = load;
    this.writers = writers;
  }

  private synchronized TableEdit edit() {
    if (edit == null) {
      edit = table.replace(LoadedRows.first(load, 0).schema());
    }
    return edit;
  }

  void write(LoadedChunk chunk) {
    if (abandoned) {
      return;
    }
    Appender reused = kept.poll();
    Appender appender = reused != null ? reused : edit().appender();
    if (reused != null || writers.openFiles().tryAcquire()) {
      try {
        append(chunk, appender);
      } finally {
        kept.add(appender);
      }
    } else {
      try (appender) {
        append(chunk, appender);
      }
    }
  }

  private void append(LoadedChunk chunk, Appender appender) {
    LoadedRows.first(load, chunk.cut())
        .forEachBlock(
            chunk,
            block -> {
              if (abandoned) {
                throw new CancellationException();
              }
              appender.append(block);
            });
  }

  /** Finishes the files that no chunk is being written to. */
  void closeFiles() {
    for (Appender appender = kept.poll(); appender != null; appender = kept.poll()) {
      writers.openFiles().release();
      appender.close();
    }
  }

  /** The edit with all the files, once every chunk is written. */
  TableEdit finish() {
    closeFiles();
    return edit();
  }

  /** Stops the chunks that are being written, at their next page. */
  void abandon() {
    abandoned = true;
  }

  @Override
  public synchronized void close() {
    // Closing the edit discards the files that are still open.
    writers.openFiles().release(kept.size());
    kept.clear();
    if (edit != null) {
      edit.close();
    }
  }
}
