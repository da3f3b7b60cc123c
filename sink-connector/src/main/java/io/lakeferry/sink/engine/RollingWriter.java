package io.lakeferry.sink.engine;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.parquet.RowGroup;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.sink.lake.LakeErrors;
import io.lakeferry.sink.parquet.FileLimits;
import io.lakeferry.sink.partition.RowPartitioner;
import io.lakeferry.sink.partition.RowSorter;
import io.lakeferry.sink.partition.SortableRow;
import io.lakeferry.sink.work.MemoryAllowance;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The rolling writer puts rows into as many data files as the partitions and the limits on a file's
 * size call for. It has one file open at a time, and is not thread-safe.
 */
public final class RollingWriter<D extends DataFileWriter, F> implements AutoCloseable {
  /** A file may pass its size by one copied row group, so that has to be a small part of it. */
  private static final int MIN_GROUPS_PER_FILE = 7;

  private final TableContext table;
  private final List<F> finished = new ArrayList<>();
  private DataFileFactory<D, F> factory;
  private @Nullable RowBatcher batcher;
  private List<@Nullable Object> partition = List.of();
  private boolean rolls = true;
  private @Nullable D open;

  public RollingWriter(TableContext table, DataFileFactory<D, F> factory) {
    this.table = table;
    this.factory = factory;
  }

  /**
   * Takes over a file that the caller has opened, and finishes it even if it gets no row.
   *
   * @param mayRoll false if all rows have to go into this file, however large that makes it
   */
  public void beginWith(D file, boolean mayRoll) {
    open = file;
    rolls = mayRoll;
  }

  /** Says that the rows from here on are of the partition with these values. */
  public void enterPartition(List<@Nullable Object> values) {
    if (!values.equals(partition)) {
      flushAndFinishFile();
      partition = values;
    }
  }

  /** Says that the batches from here on have more columns at their end. */
  void widen(DataFileFactory<D, F> wider) {
    try {
      if (open != null && !wider.adopt(open)) {
        finishFile();
      }
    } catch (IOException e) {
      throw LakeErrors.writeFailed(table.name(), e);
    }
    factory = wider;
  }

  /** Writes a stored row to the current partition. The reader has exactly that row left. */
  public void write(CellReader row) {
    batcher().add(row);
  }

  /** Writes the new row of a change to the current partition. */
  void write(@Nullable Object[] row) {
    batcher().add(row);
  }

  private RowBatcher batcher() {
    if (batcher == null) {
      batcher = new RowBatcher(table.name(), factory.columns(), this::writeNow);
    }
    return batcher;
  }

  /** A file keeps to its limit of rows, but may pass its size by one batch. */
  public void write(ColumnBatch rows) {
    if (batcher != null) {
      batcher.flush();
    }
    writeNow(rows);
  }

  private void writeNow(ColumnBatch rows) {
    try {
      for (int from = 0; from < rows.size(); ) {
        D file = fileWithRoom();
        long room = rolls ? table.limits().rows() - file.rows() : rows.size();
        int to = (int) Math.min(rows.size(), from + room);
        file.write(rows.slice(from, to));
        from = to;
      }
    } catch (IOException e) {
      throw LakeErrors.writeFailed(table.name(), e);
    }
  }

  /** Copies a row group into the open file if that has room for all of it, and else decodes it. */
  void write(RowGroup rows) {
    try {
      D file = fileWithRoom();
      FileLimits limits = table.limits();
      if (rows.rows() <= limits.rows() - file.rows()
          && rows.bytes() <= limits.bytes() / MIN_GROUPS_PER_FILE
          && file.copy(rows)) {
        return;
      }
    } catch (IOException e) {
      throw LakeErrors.writeFailed(table.name(), e);
    }
    rows.forEachBatch(this::write);
  }

  /**
   * Writes the rows that the source hands over, sorted into the factory's partitioning, and
   * finishes.
   */
  public List<F> writeAll(Consumer<Consumer<CellReader>> source) {
    return writeAll(source, row -> {});
  }

  /**
   * Does the same, and reports how it moved the rows.
   *
   * @param order if the rows are sorted, is told of each row written which of the source's it is,
   *     counted from 0
   */
  public List<F> writeAll(Consumer<Consumer<CellReader>> source, IntConsumer order) {
    if (factory.partitioning().isNone()) {
      source.accept(this::write);
      return finish();
    }
    RowPartitioner partitioner = newPartitioner();
    int[] taken = {0};
    try (RowSorter sorter = table.newSorter()) {
      source.accept(
          row -> {
            sorter.add(partitioner.withSortKey(row, taken[0]));
            taken[0] = Math.incrementExact(taken[0]);
          });
      return writeSorted(sorter, SortableRow::cells, order);
    }
  }

  /** Writes a sorter's rows, reports the tag of each, and finishes. */
  List<F> writeSorted(RowSorter sorter, Function<SortableRow, CellReader> cells, IntConsumer tags) {
    RowPartitioner partitioner = newPartitioner();
    sorter.drain(
        first -> enterPartition(partitioner.partitionOf(cells.apply(first))),
        row -> {
          tags.accept(row.tag());
          write(cells.apply(row));
        });
    return finish();
  }

  private RowPartitioner newPartitioner() {
    return new RowPartitioner(table.name().toString(), factory.partitioning(), factory.columns());
  }

  /** Finishes the open file, and returns all the files in the order in which they were written. */
  public List<F> finish() {
    flushAndFinishFile();
    return finished;
  }

  private void flushAndFinishFile() {
    if (batcher != null) {
      batcher.flush();
    }
    finishFile();
  }

  private D fileWithRoom() throws IOException {
    FileLimits limits = table.limits();
    if (open != null && rolls && (open.rows() >= limits.rows() || open.bytes() >= limits.bytes())) {
      finishFile();
    }
    if (open == null) {
      MemoryAllowance.current().checkFiles(finished.size(), factory.columns().size());
      open = factory.open(partition);
    }
    return open;
  }

  private void finishFile() {
    if (open != null) {
      try {
        finished.add(factory.finish(open, partition));
      } catch (IOException e) {
        throw LakeErrors.writeFailed(table.name(), e);
      }
      close();
    }
  }

  @Override
  public void close() {
    if (open != null) {
      open.close();
      open = null;
    }
  }
}
