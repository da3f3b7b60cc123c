package io.lakeferry.sink.lake;

import io.lakeferry.common.model.TableSchema;

/**
 * The next version of a table, invisible until it is committed. Each step sees the steps before it.
 * Memory does not grow with the rows written. Only appenders may run side by side.
 */
public interface TableEdit extends AutoCloseable {
  /** Opens a writer for loaded rows. It is closed before any other step is taken. */
  Appender appender();

  /**
   * Makes room for rows of this schema: adds and widens columns, and makes optional those that it
   * lacks or allows to be null. Nothing is ever narrowed or removed.
   *
   * @throws io.lakeferry.common.TableException if only a reload can get there
   */
  void evolve(TableSchema schema);

  /** Removes every row. */
  void truncate();

  /** Removes and adds rows, after evolving to their schema. Columns that they lack are NULL. */
  void merge(NetChanges changes);

  /**
   * Publishes the rows, the schema and the progress together, or nothing.
   *
   * @param expected what {@link LakeTable#read} must still return at the moment of the commit
   * @throws ConflictException if it would not, or if a file that this edit deletes from is gone
   */
  void commit(TableState expected, Progress next);

  /**
   * Deletes the edit's files, those of open appenders too, unless its commit succeeded or has an
   * unknown outcome.
   */
  @Override
  void close();
}
