package io.lakeferry.sink.sequence;

import io.lakeferry.common.model.TableSchema;
import io.lakeferry.sink.lake.Progress;
import io.lakeferry.sink.work.PageLog;

/** Takes what a sequencer has decided, in order. It owns the pages that it is given. */
public interface Writes {
  /** Each chunk of a load comes once, whole. */
  void chunk(long load, TableSchema schema, PageLog pages);

  /** No more chunks are expected for now, so the load need not keep files open. */
  void suspend(long load);

  /** The load will never be published. */
  void abandon(long load);

  /** The chunks, with the backlog's transactions, replace the table. */
  void publish(long load, TableSchema schema, Backlog backlog, Progress progress);

  /** The backlog is the table's next version. */
  void commit(Backlog backlog, Progress progress);
}
