package io.lakeferry.sink.write;

import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;

/**
 * What the tables of one task share for writing.
 *
 * @param openFiles permits to keep a file open from one chunk to the next, which makes for files of
 *     the target size but holds their buffers
 * @param roundBytes the memory for the changes that one thread folds at a time
 */
public record Writers(Executor threads, Semaphore openFiles, long roundBytes) {
  private static final long MAX_ROUND_BYTES = 256L << 20;

  /** Rounds take a fifth of the heap at most, even with every thread folding. */
  public static Writers of(Executor threads, int count) {
    return new Writers(
        threads,
        new Semaphore(count),
        Math.min(MAX_ROUND_BYTES, Runtime.getRuntime().maxMemory() / 5 / count));
  }
}
