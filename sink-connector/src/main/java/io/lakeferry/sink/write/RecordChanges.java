package io.lakeferry.sink.write;

import io.lakeferry.common.model.TableSchema;
import io.lakeferry.sink.sequence.Backlog;

/** The changes of records that are no pages, in order and in one schema. */
public interface RecordChanges extends AutoCloseable {
  TableSchema schema();

  /** Whether they make the table, rather than build on it. */
  boolean first();

  /** Whether NULL may stand for a value that an update left out and the table does not have. */
  boolean tolerant();

  void replay(Backlog.Reader reader);

  @Override
  void close();
}
