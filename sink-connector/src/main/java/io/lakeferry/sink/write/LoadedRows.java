package io.lakeferry.sink.write;

import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.page.SyncMode;
import io.lakeferry.common.row.Block;
import io.lakeferry.sink.lake.Numbering;
import io.lakeferry.sink.lake.Strategy;
import io.lakeferry.sink.sequence.Load;
import io.lakeferry.sink.sequence.LoadedChunk;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Turns a load's chunks into the rows that the lake gets, which for append have their stamps. */
record LoadedRows(Load load, Numbering numbering) {
  /** For a table that is made anew. */
  static LoadedRows first(Load load, long cut) {
    return after(Numbering.START, load, cut);
  }

  /**
   * A keyless table's rows belong at their exact cut. Others belong before every change during
   * their load, but not before an earlier load, which a restarted source can begin behind.
   */
  static LoadedRows after(Numbering before, Load load, long cut) {
    boolean exact = load.schema().keyless() && load.purpose().mode() == SyncMode.CDC;
    return new LoadedRows(
        load, before.loadingAt(Math.max(load.begin().position(), exact ? cut : before.loadedAt())));
  }

  TableSchema schema() {
    return load.strategy() == Strategy.APPEND
        ? new HistoryForm(load.schema()).schema()
        : load.schema();
  }

  /** In microseconds. */
  long readAt() {
    return TimeUnit.MILLISECONDS.toMicros(load.purpose().beganAt());
  }

  void forEachBlock(LoadedChunk chunk, Consumer<Block> blocks) {
    if (load.strategy() != Strategy.APPEND) {
      chunk.forEachBlock(blocks);
      return;
    }
    HistoryForm form = new HistoryForm(load.schema());
    AtomicLong index = new AtomicLong(chunk.rowsBefore());
    chunk.forEachBlock(
        block ->
            blocks.accept(
                form.loaded(
                    block.rows(), () -> numbering.ofLoadedRow(index.getAndIncrement()), readAt())));
  }
}
