package io.lakeferry.sink.lake;

/**
 * Keeps an edit from being used once it has ended, or once a step has failed halfway. Thread-safe.
 */
public final class EditGuard {
  private final String table;
  private volatile boolean ended;

  public EditGuard(String table) {
    this.table = table;
  }

  /** Runs the work, and ends the edit if it throws. */
  public void step(Runnable work) {
    check();
    boolean done = false;
    try {
      work.run();
      done = true;
    } finally {
      if (!done) {
        end();
      }
    }
  }

  public void check() {
    if (ended) {
      throw new IllegalStateException("This edit of " + table + " has failed or ended");
    }
  }

  public void end() {
    ended = true;
  }

  public boolean hasEnded() {
    return ended;
  }
}
