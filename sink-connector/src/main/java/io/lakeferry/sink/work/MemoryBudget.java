package io.lakeferry.sink.work;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * The heap that all the sink tasks of a worker share: 62% of it, which leaves the rest to Connect,
 * the sources and what is known of each table.
 *
 * <p>Most of it goes to jobs. A job is one chunk, commit or compaction, and sizes its buffers by
 * the {@link MemoryAllowance} that it gets when it starts. The more jobs there are, the smaller are
 * their allowances, and once even the smallest is not free, jobs wait to start in the order of
 * their arrival. That cannot deadlock as long as no running job waits for one that has yet to
 * start.
 *
 * <p>Thread-safe.
 */
public final class MemoryBudget {
  /** Both formats come in one plugin, so their tasks see the same instance. */
  private static final MemoryBudget WORKER = new MemoryBudget(Runtime.getRuntime().maxMemory());

  /** With less, a job would write tiny files and row groups, so it had better wait. */
  private static final long MIN_ALLOWANCE = 16L << 20;

  /** With more, a job is no faster. */
  private static final long MAX_ALLOWANCE = 512L << 20;

  /** How long a large row waits for other jobs to shrink. One of them may hang on its lake. */
  private static final Duration SHRINK_TIMEOUT = Duration.ofSeconds(10);

  private final long heapBytes;
  private final long jobBytes;
  private final long minAllowance;
  private final MemoryQuota spools;
  private final MemoryQuota openFiles;
  private final MemoryQuota keyStretches;
  private final Semaphore overdraft = new Semaphore(1, true);
  private final Queue<Thread> waiting = new ArrayDeque<>();
  private int running;
  private long usedBytes;

  /** The allowances of the jobs that wait for the overdraft, and so cannot shrink. */
  private long blockedBytes;

  public MemoryBudget(long heapBytes) {
    this.heapBytes = heapBytes;
    this.jobBytes = heapBytes / 100 * 40;
    this.openFiles = new MemoryQuota(heapBytes / 100 * 15);
    this.keyStretches = new MemoryQuota(heapBytes / 100 * 2);
    this.spools = new MemoryQuota(heapBytes / 100 * 5);
    this.minAllowance = Math.min(MIN_ALLOWANCE, jobBytes / 5);
  }

  public static MemoryBudget worker() {
    return WORKER;
  }

  /** For pages that would otherwise wait in {@code work.dir}. */
  public MemoryQuota spools() {
    return spools;
  }

  /** For the files that loads keep open from one chunk to the next. */
  public MemoryQuota openFiles() {
    return openFiles;
  }

  /** For the parts of key indexes that would otherwise take far more room in {@code work.dir}. */
  public MemoryQuota keyStretches() {
    return keyStretches;
  }

  /** What each of a task's writer threads gets while no other task is busy. */
  public long allowanceFor(int threads) {
    return Math.max(minAllowance, Math.min(MAX_ALLOWANCE, jobBytes / threads));
  }

  /** A source on a worker of the same size has the same limit. */
  long maxRowBytes() {
    return heapBytes / 10;
  }

  long maxCommitBytes() {
    return heapBytes / 4;
  }

  /**
   * Runs a job on this thread, once there is memory for it. A job within a job shares the allowance
   * of the outer one.
   *
   * @param table its name, for errors
   * @param wantedBytes the allowance that it gets if the worker can spare that much
   */
  public void run(String table, long wantedBytes, Runnable job) {
    if (MemoryAllowance.isInJob()) {
      job.run();
      return;
    }
    MemoryAllowance allowance = new MemoryAllowance(this, table, wantedBytes, start(wantedBytes));
    try {
      allowance.cover(job);
    } finally {
      end(allowance.bytes());
    }
  }

  /** Interrupts are put off, because a job that never ran could not report its failure. */
  private synchronized long start(long wantedBytes) {
    Thread self = Thread.currentThread();
    boolean interrupted = false;
    waiting.add(self);
    while (!self.equals(waiting.peek()) || jobBytes - usedBytes < minAllowance) {
      try {
        wait();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      self.interrupt();
    }
    waiting.remove();
    running++;
    return resize(0, wantedBytes);
  }

  private synchronized void end(long bytes) {
    running--;
    giveBack(bytes);
  }

  /**
   * Exchanges an allowance for a fair one. The last tenth of the budget goes out only in the
   * smallest allowances, so that one task whose lake hangs does not keep out all the others.
   */
  synchronized long resize(long heldBytes, long wantedBytes) {
    long fair = jobBytes / (running + waiting.size());
    long available = jobBytes - jobBytes / 10 - (usedBytes - heldBytes);
    long granted = Math.max(minAllowance, Math.min(wantedBytes, Math.min(fair, available)));
    giveBack(heldBytes - granted);
    return granted;
  }

  synchronized void giveBack(long bytes) {
    usedBytes -= bytes;
    notifyAll();
  }

  /** Adds to a running job's memory, if that much is free. */
  synchronized boolean tryTake(long bytes) {
    boolean free = usedBytes + bytes <= jobBytes;
    usedBytes += free ? bytes : 0;
    return free;
  }

  /** Waits until this job is the only one that may take more than is free. */
  void beginOverdraft(long heldBytes) {
    block(heldBytes);
    overdraft.acquireUninterruptibly();
    block(-heldBytes);
  }

  private synchronized void block(long bytes) {
    blockedBytes += bytes;
    notifyAll();
  }

  /**
   * Takes the bytes although they may not be free, which keeps new jobs out and makes the running
   * ones shrink. If {@code wait} is set, it gives those a moment to do so.
   */
  synchronized void overdraw(long heldBytes, long bytes, boolean wait) {
    usedBytes += bytes;
    long deadline = System.nanoTime() + SHRINK_TIMEOUT.toNanos();
    long left = wait ? SHRINK_TIMEOUT.toNanos() : 0;
    while (left > 0
        && usedBytes > jobBytes
        && usedBytes - blockedBytes - heldBytes - bytes > jobBytes / 4) {
      try {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        return;
      }
      left = deadline - System.nanoTime();
    }
  }

  void endOverdraft() {
    overdraft.release();
  }
}
