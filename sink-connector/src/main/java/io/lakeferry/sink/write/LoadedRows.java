package io.lakeferry.sink.write;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.model.LogPosition;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.page.SyncMode;
import io.lakeferry.common.parquet.BatchConsumer;
import io.lakeferry.common.parquet.RowGroup;
import io.lakeferry.sink.lake.HistoryNumbering;
import io.lakeferry.sink.lake.Strategy;
import io.lakeferry.sink.sequence.LoadedChunk;
import io.lakeferry.sink.sequence.TableLoad;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * Turns a load's chunks into the rows that the lake gets. For an appended table it adds the columns
 * of the {@link HistorySchema}.
 */
record LoadedRows(TableLoad load, HistoryNumbering numbering) {
  /** For a table that is made anew. */
  static LoadedRows first(TableLoad load, LogPosition snapshotAt) {
    return after(HistoryNumbering.START, load, snapshotAt);
  }

  /**
   * A keyless table's rows belong at their exact snapshot. Others belong before every change during
   * their load, but not before an earlier load, which a restarted source can begin behind.
   */
  static LoadedRows after(HistoryNumbering before, TableLoad load, LogPosition snapshotAt) {
    boolean exact = load.schema().keyless() && load.purpose().mode() == SyncMode.CDC;
    return new LoadedRows(
        load,
        before.loadingAt(load.begin().position().max(exact ? snapshotAt : before.loadedAt())));
  }

  TableSchema schema() {
    return HistorySchema.inLake(load.schema(), load.strategy());
  }

  /** In microseconds. */
  long readAt() {
    return TimeUnit.MILLISECONDS.toMicros(load.purpose().beganAt());
  }

  void read(LoadedChunk chunk, BatchConsumer taker) {
    if (load.strategy() != Strategy.APPEND) {
      chunk.read(taker);
      return;
    }
    HistorySchema form = new HistorySchema(load.schema());
    AtomicLong index = new AtomicLong(chunk.rowsBefore());
    Supplier<String> positions = () -> numbering.ofLoadedRow(index.getAndIncrement());
    chunk.read(
        new BatchConsumer() {
          @Override
          public void append(ColumnBatch rows) {
            taker.append(form.loaded(rows, positions, readAt()));
          }

          @Override
          public void append(RowGroup rows) {
            taker.append(form.loaded(rows, positions, readAt()));
          }
        });
  }
}
