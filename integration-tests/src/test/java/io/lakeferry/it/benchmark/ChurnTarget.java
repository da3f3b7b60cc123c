package io.lakeferry.it.benchmark;

import java.sql.SQLException;

/** One database's way to commit a transaction of {@link Churn}. */
interface ChurnTarget extends AutoCloseable {
  /** The trips of one transaction. Each inserted one is a copy of its model. */
  @SuppressWarnings("ArrayRecordComponent") // They are never compared.
  record Keys(long[] updated, long[] inserted, long[] models, long[] deleted) {
    int count() {
      return updated.length + inserted.length + deleted.length;
    }
  }

  /** Returns a log position that only the commit follows, or 0 if the database tells none. */
  long commit(Keys keys) throws SQLException;

  /** Has the server write its pages out, which it would otherwise do while a backlog is timed. */
  void flush() throws SQLException;

  @Override
  void close() throws SQLException;
}
