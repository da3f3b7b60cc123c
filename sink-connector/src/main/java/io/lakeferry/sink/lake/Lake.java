package io.lakeferry.sink.lake;

import io.lakeferry.common.config.ConfigProblem;
import io.lakeferry.common.model.TableId;
import java.util.List;

/**
 * A lake is the tables of one catalog or folder. It is thread-safe, and connects when it is first
 * needed.
 *
 * <p>Failures come in three kinds. {@link io.lakeferry.common.TableException} sets one table aside.
 * {@link io.lakeferry.sink.work.WorkDirFullException} fails the task. After any other exception the
 * sink abandons the table's edits, backs off, and starts again from the progress in the lake.
 */
public interface Lake extends AutoCloseable {
  /** A handle on a table that need not exist yet. This contacts nothing. */
  LakeTable table(LakeName name, TableId source);

  /** Connects ahead of need. A failure is left for the first table to meet. */
  default void connect() {}

  /** What stands in the way of writing with these settings. It changes nothing in the lake. */
  List<ConfigProblem> validate();

  @Override
  void close();
}
