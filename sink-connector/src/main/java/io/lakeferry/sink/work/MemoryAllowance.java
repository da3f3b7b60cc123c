package io.lakeferry.sink.work;

import io.lakeferry.common.TableException;
import org.jspecify.annotations.Nullable;

/**
 * One job's part of the {@link MemoryBudget}. Whatever buffers rows asks for that of its thread,
 * and stays within it. Outside a job, as in the command line, there is no bound. Thread-safe.
 */
public final class MemoryAllowance {
  /** A row is held as it came, decoded, encoded again and compressed, and text takes double. */
  private static final int COPIES_OF_A_ROW = 6;

  private static final int BYTES_PER_FILE = 4096;
  private static final int BYTES_PER_FILE_COLUMN = 48;
  private static final ThreadLocal<@Nullable MemoryAllowance> CURRENT = new ThreadLocal<>();
  private static final MemoryAllowance UNBOUNDED = new MemoryAllowance(null, "", 0, Long.MAX_VALUE);

  private final @Nullable MemoryBudget budget;
  private final String table;
  private final long wantedBytes;
  private volatile long bytes;
  private long extraBytes;
  private int extraHolders;
  private boolean overdrawn;
  private volatile @Nullable Runnable endRound;

  MemoryAllowance(@Nullable MemoryBudget budget, String table, long wantedBytes, long bytes) {
    this.budget = budget;
    this.table = table;
    this.wantedBytes = wantedBytes;
    this.bytes = bytes;
  }

  public static MemoryAllowance current() {
    MemoryAllowance current = CURRENT.get();
    return current == null ? UNBOUNDED : current;
  }

  static boolean isInJob() {
    return CURRENT.get() != null;
  }

  /** Makes this the thread's allowance for the length of the work. */
  void cover(Runnable work) {
    CURRENT.set(this);
    try {
      work.run();
    } finally {
      CURRENT.remove();
    }
  }

  public long bytes() {
    return bytes;
  }

  /** The part for a round of decoded changes. */
  public static long roundBytes(long allowance) {
    return allowance / 2;
  }

  /** The part for a row group that is being written or read. */
  public static long rowGroupBytes(long allowance) {
    return allowance / 4;
  }

  /** The allowance of which this is the {@link #rowGroupBytes}. */
  public static long forRowGroup(long rowGroupBytes) {
    return rowGroupBytes * 4;
  }

  /** The part for rows that are being sorted, or gathered for {@code work.dir}. */
  public static long sortBytes(long allowance) {
    return allowance / 8;
  }

  /**
   * Shrinks or grows to what is fair now. A long job calls this whenever it holds little. It never
   * waits.
   */
  public synchronized void renew() {
    if (budget != null) {
      bytes = budget.resize(bytes, wantedBytes);
    }
  }

  long maxRowBytes() {
    return budget == null ? Long.MAX_VALUE : budget.maxRowBytes();
  }

  /**
   * Checks that a commit which has so many files can take another. Both formats' libraries need the
   * descriptions of all of them in memory at once.
   *
   * @throws TableException if those would take more than a quarter of the heap
   */
  public void checkFiles(int files, int columns) {
    long fileBytes = BYTES_PER_FILE + (long) BYTES_PER_FILE_COLUMN * columns;
    if (budget != null && files * fileBytes > budget.maxCommitBytes()) {
      throw new TableException(
          ("Table %s cannot go on: one commit would write more than %d files, which this worker's"
                  + " heap cannot describe. Choose a coarser partition.by or larger files, or give the"
                  + " worker a larger heap, and restart the task. Nothing is lost.")
              .formatted(table, files));
    }
  }

  /**
   * Does work that reads pages into rounds. A row that fills a round alone gets one of its own,
   * because the changes before it may read old rows of the same size.
   *
   * @param endOfRound writes the open round, if there is one
   */
  public void inRounds(Runnable endOfRound, Runnable work) {
    if (budget == null) {
      work.run();
      return;
    }
    endRound = endOfRound;
    try {
      work.run();
    } finally {
      endRound = null;
    }
  }

  /** Between two rows: the next has at least this encoded size. */
  void expectRow(long rowBytes) {
    Runnable end = endRound;
    if (end != null && 2 * rowBytes >= roundBytes(bytes)) {
      end.run();
    }
  }

  /** Begins a stretch of work that may meet rows which are too large for the allowance. */
  public LargeRows largeRows() {
    return new LargeRows();
  }

  private synchronized void extend(MemoryBudget from, long neededBytes, boolean newHolder) {
    extraHolders += newHolder ? 1 : 0;
    long more = neededBytes - extraBytes;
    if (more <= 0) {
      return;
    }
    if (!from.tryTake(more)) {
      if (!overdrawn) {
        from.beginOverdraft(bytes + extraBytes);
      }
      // A row comes in many pieces, and a job that hangs must not cost a timeout for each.
      boolean wait = !overdrawn || more > bytes;
      overdrawn = true;
      from.overdraw(bytes + extraBytes, more, wait);
    }
    extraBytes = neededBytes;
  }

  private synchronized void release(MemoryBudget to) {
    if (--extraHolders == 0) {
      to.giveBack(extraBytes);
      extraBytes = 0;
      if (overdrawn) {
        overdrawn = false;
        to.endOverdraft();
      }
    }
  }

  /** Room beyond the allowance, until it is closed. It can be used again. Not thread-safe. */
  public final class LargeRows implements AutoCloseable {
    private boolean holding;

    private LargeRows() {}

    /**
     * Makes room for a row of this encoded size, which may mean waiting for another job's.
     *
     * @throws TableException if the heap is too small for it
     */
    public void admit(long rowBytes) {
      if (rowBytes > maxRowBytes()) {
        throw new TableException(
            ("Table %s cannot go on: it has a row or change of %d bytes, and the limit is %d, a tenth"
                    + " of this worker's heap. Give the sink's worker a heap of %d MB or more, and restart"
                    + " it. Nothing is lost.")
                .formatted(table, rowBytes, maxRowBytes(), ((11 * rowBytes) >> 20) + 1));
      }
      makeRoom(rowBytes);
    }

    /** The same for a row that was admitted before, and has waited in {@code work.dir}. */
    public void makeRoom(long rowBytes) {
      hold(rowBytes * COPIES_OF_A_ROW);
    }

    /** Makes room for so many bytes of heap, unless the allowance has that much. */
    void hold(long heapBytes) {
      if (budget != null && heapBytes > bytes) {
        extend(budget, heapBytes, !holding);
        holding = true;
      }
    }

    @Override
    public void close() {
      if (holding && budget != null) {
        holding = false;
        release(budget);
      }
    }
  }
}
