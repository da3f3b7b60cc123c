package io.lakeferry.sink.hudi.timeline;

import io.lakeferry.sink.lake.Progress;
import io.lakeferry.sink.lake.TableState;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * One table's timeline. Files are written in a staging folder and moved into the table only by the
 * writer that wins it, so a zombie's late file never becomes visible. Thread-safe. Failures are of
 * the kinds that {@link io.lakeferry.sink.lake.Lake} names.
 */
public interface Timeline extends AutoCloseable {
  /**
   * Reads the table. It changes no rows, and a missing table is vacant.
   *
   * @throws io.lakeferry.common.TableException if the path holds something that may not be written
   */
  Head head();

  /** A new, empty folder in the table's store that no reader looks at. */
  Path newStagingFolder();

  /** Deletes a staging folder with what is left in it. */
  void discard(Path stagingFolder);

  /** A time later than every instant on the timeline. It reserves nothing. */
  String newInstant();

  /**
   * Whether the timeline has no instant at or after this time, so that a commit may still take it.
   */
  boolean isFree(String instant);

  /**
   * Publishes the files, the schema and the progress together, or nothing. It creates the table if
   * that is missing, and a reload with other partition fields takes the old table's place.
   *
   * @param requested whether the user asked for this reload, so that it may erase the old table
   * @throws ConflictException if the state is not the expected one, the instant is no longer free,
   *     or a slice that the write is built on has changed other than by a compaction
   */
  void commit(Write write, TableState expected, Progress next, boolean requested);

  /** Takes file groups out of the table, unless its state or one of their slices has changed. */
  void drop(List<Slice> slices, TableState expected);

  /**
   * The pending compaction if there is one, or else a new one of every slice that has log files.
   */
  Optional<Compaction> planCompaction();

  /** Publishes a compaction's base files, one for each slice, unless someone else already has. */
  void completeCompaction(Compaction compaction, List<StagedFile> files);

  /**
   * Cleans by the retention settings, archives, and sweeps what dead writers left. Cheap if nothing
   * is due.
   */
  void tidy();

  @Override
  void close();
}
