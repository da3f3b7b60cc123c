package io.lakeferry.source.table;

/** The leading task's work in one sync mode. The task's own thread drives it. */
public interface SyncLoop extends AutoCloseable {
  /** Does what is due. Returns false if it waited for nothing, so that the caller has to pause. */
  boolean step();

  /** Comes before {@link #close} if the task is stopped in good order. An interrupt ends it. */
  default void finish() {}

  @Override
  default void close() {}
}
