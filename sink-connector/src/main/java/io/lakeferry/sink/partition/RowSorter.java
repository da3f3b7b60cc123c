package io.lakeferry.sink.partition;

import io.lakeferry.sink.work.MemoryAllowance;
import io.lakeferry.sink.work.MemoryBudget;
import io.lakeferry.sink.work.WorkDir;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The sorter brings any number of rows into the order of their partition and then their cluster
 * columns, so that one open file is enough to write them. What does not fit in memory waits in
 * {@code work.dir}. Equal rows of one feed keep their order.
 */
public final class RowSorter implements AutoCloseable {

  private final WorkDir workDir;
  private final long maxBytes;
  private final List<SortedRun> runs = new ArrayList<>();
  private final Feed own;
  private boolean closed;

  /** Each open feed, and {@link #drain}, may use this much memory, or less on a busy worker. */
  public RowSorter(WorkDir workDir, long maxBytes) {
    this.workDir = workDir;
    this.maxBytes = maxBytes;
    this.own = new Feed();
  }

  /** What a writer sorts with while no other task is busy. */
  public static long memoryFor(int loadWorkers) {
    return MemoryAllowance.sortBytes(MemoryBudget.worker().allowanceFor(loadWorkers));
  }

  private long memoryBytes() {
    return Math.min(maxBytes, MemoryAllowance.sortBytes(MemoryAllowance.current().bytes()));
  }

  /** For the thread that will drain. Rows that fit in memory never touch the disk. */
  public void add(SortableRow row) {
    own.add(row);
  }

  /** For one of several threads that add rows side by side. */
  public Feed feed() {
    return new Feed();
  }

  /** As {@link #drain(Consumer)}, showing the first row of each partition ahead of taking it. */
  public void drain(Consumer<SortableRow> newPartition, Consumer<SortableRow> taker) {
    drain(
        new Consumer<>() {
          private @Nullable SortableRow previous;

          @Override
          public void accept(SortableRow row) {
            if (previous == null || !row.sharesPartitionWith(previous)) {
              newPartition.accept(row);
            }
            previous = row;
            taker.accept(row);
          }
        });
  }

  /** Hands over every row in order, and forgets them. Each feed has been flushed. */
  public void drain(Consumer<SortableRow> taker) {
    if (runs.isEmpty()) {
      own.takeSorted().forEach(taker);
      return;
    }
    own.flush();
    try (MemoryAllowance.LargeRows room = MemoryAllowance.current().largeRows()) {
      room.makeRoom(runs.stream().mapToLong(SortedRun::maxBlockBytes).max().orElse(0));
      merge(taker);
    }
  }

  private void merge(Consumer<SortableRow> taker) {
    while (mergeableFrom(0) < runs.size()) {
      for (int first = 0; first < runs.size() - 1; first++) {
        List<SortedRun> group = runs.subList(first, mergeableFrom(first));
        SortedRun merged = SortedRun.write(workDir, new SortedRunMerger(group));
        delete(group);
        runs.add(first, merged);
      }
    }
    new SortedRunMerger(runs).forEachRemaining(taker);
    delete(runs);
  }

  /** The end of the runs that can be read side by side, which are at least two. */
  private int mergeableFrom(int first) {
    long bytes = 0;
    for (int end = first; end < runs.size(); end++) {
      bytes += runs.get(end).readerBytes();
      if (bytes > memoryBytes() && end >= first + 2) {
        return end;
      }
    }
    return runs.size();
  }

  private synchronized void keep(SortedRun run) {
    if (closed) {
      run.delete();
    } else {
      runs.add(run);
    }
  }

  private static void delete(List<SortedRun> unwanted) {
    unwanted.forEach(SortedRun::delete);
    unwanted.clear();
  }

  @Override
  public synchronized void close() {
    closed = true;
    delete(runs);
  }

  /** A feed gathers one thread's rows. Dropping it drops those that were not flushed. */
  public final class Feed {
    private final long memoryBytes = memoryBytes();
    private List<SortableRow> rows = new ArrayList<>();
    private long bytes;

    private Feed() {}

    public void add(SortableRow row) {
      rows.add(row);
      bytes += row.heapBytes();
      if (bytes >= memoryBytes) {
        flush();
      }
    }

    /** Gives the rows to the sorter, and frees their memory. */
    public void flush() {
      if (!rows.isEmpty()) {
        keep(SortedRun.write(workDir, takeSorted().iterator()));
      }
    }

    private List<SortableRow> takeSorted() {
      List<SortableRow> sorted = rows;
      rows = new ArrayList<>();
      bytes = 0;
      sorted.sort(SortableRow::compare);
      return sorted;
    }
  }

  /**
   * This iterator merges several sorted sources of rows into one order. Of equal rows, those of the
   * earlier source come first.
   */
  private static final class SortedRunMerger implements Iterator<SortableRow> {
    private record Head(SortableRow row, int source, Iterator<SortableRow> rest) {
      static int compare(Head one, Head other) {
        int order = SortableRow.compare(one.row, other.row);
        return order != 0 ? order : Integer.compare(one.source, other.source);
      }
    }

    private final PriorityQueue<Head> heads = new PriorityQueue<>(Head::compare);

    /** The least head stays out of the queue, since its source mostly has the next row too. */
    private @Nullable Head least;

    SortedRunMerger(List<? extends Iterable<SortableRow>> sources) {
      for (int i = 0; i < sources.size(); i++) {
        Optional.ofNullable(headOf(i, sources.get(i).iterator())).ifPresent(heads::add);
      }
      least = heads.poll();
    }

    private static @Nullable Head headOf(int source, Iterator<SortableRow> rows) {
      return rows.hasNext() ? new Head(rows.next(), source, rows) : null;
    }

    @Override
    public boolean hasNext() {
      return least != null;
    }

    @Override
    public SortableRow next() {
      Head first = least;
      if (first == null) {
        throw new NoSuchElementException();
      }
      least = headOf(first.source(), first.rest());
      if (least == null) {
        least = heads.poll();
      } else if (!heads.isEmpty() && Head.compare(heads.element(), least) < 0) {
        heads.add(least);
        least = heads.remove();
      }
      return first.row();
    }
  }
}
