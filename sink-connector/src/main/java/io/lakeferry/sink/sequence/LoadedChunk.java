package io.lakeferry.sink.sequence;

import io.lakeferry.common.model.LogPosition;
import io.lakeferry.common.page.Message;
import io.lakeferry.common.page.Payload;
import io.lakeferry.common.page.PayloadJoiner;
import io.lakeferry.common.parquet.BatchConsumer;
import io.lakeferry.sink.work.MemoryAllowance;
import io.lakeferry.sink.work.PageLog;

/**
 * The pages of a chunk's first whole attempt, which is the one that the table gets.
 *
 * @param rowsBefore how many rows the chunks that arrived before it have
 * @param snapshotAt see {@link io.lakeferry.common.page.Message.ChunkRows}
 */
public record LoadedChunk(PageLog pages, long rowsBefore, LogPosition snapshotAt) {
  /** A list's element counts as this many bytes at least, as it does when PostgreSQL sends it. */
  private static final int MIN_ELEMENT_BYTES = 4;

  public void read(BatchConsumer rows) {
    PayloadJoiner joiner = new PayloadJoiner();
    pages.forEach(
        page -> {
          Payload payload = ((Message.ChunkRows) page.message()).payload();
          try (MemoryAllowance.LargeRows room = MemoryAllowance.current().largeRows()) {
            joiner.addRows(payload, elements -> room.admit(elements * MIN_ELEMENT_BYTES), rows);
          }
        });
    joiner.checkGroupEnded();
  }
}
