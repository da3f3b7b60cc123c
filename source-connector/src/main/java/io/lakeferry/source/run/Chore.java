package io.lakeferry.source.run;

import java.util.function.Consumer;
import java.util.function.Supplier;

/** A database call that recurs in the background, one at a time. */
public final class Chore<T> {
  private final Jobs jobs;
  private final Interval interval;
  private final Retry retry;
  private final Supplier<T> call;
  private final Consumer<T> then;
  private boolean running;

  public Chore(
      TaskContext context,
      Jobs jobs,
      String action,
      long periodMs,
      Supplier<T> call,
      Consumer<T> then) {
    this.jobs = jobs;
    this.interval = new Interval(context.clock(), periodMs);
    this.retry = new Retry(context, action);
    this.call = call;
    this.then = then;
    interval.restart();
  }

  public void runIfDue() {
    if (!running && retry.mayTry() && interval.elapsed()) {
      running = true;
      jobs.submit(
          call,
          result -> {
            running = false;
            retry.succeeded();
            then.accept(result);
          },
          failure -> {
            running = false;
            retry.failed(failure);
          });
    }
  }
}
