package io.lakeferry.sink.iceberg;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.TimeUnit;

/** Runs its work on the test's thread, when the test says so. */
final class HeldExecutor extends AbstractExecutorService {
  private final Queue<Runnable> waiting = new ArrayDeque<>();

  /** Returns whether there was any work. */
  boolean runAll() {
    boolean any = !waiting.isEmpty();
    while (!waiting.isEmpty()) {
      waiting.remove().run();
    }
    return any;
  }

  @Override
  public void execute(Runnable work) {
    waiting.add(work);
  }

  @Override
  public void shutdown() {
    waiting.clear();
  }

  @Override
  public List<Runnable> shutdownNow() {
    return List.copyOf(waiting);
  }

  @Override
  public boolean isShutdown() {
    return false;
  }

  @Override
  public boolean isTerminated() {
    return false;
  }

  @Override
  public boolean awaitTermination(long timeout, TimeUnit unit) {
    return waiting.isEmpty();
  }
}
