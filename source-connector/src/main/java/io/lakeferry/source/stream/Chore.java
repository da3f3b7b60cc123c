package io.lakeferry.source.stream;

import io.lakeferry.source.run.Interval;
import io.lakeferry.source.run.Jobs;
import io.lakeferry.source.run.Retry;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A database call that recurs in the background, one at a time. */
final class Chore<T> {
  private final Jobs jobs;
  private final Interval interval;
  private final Retry retry;
  private final Supplier<T> call;
  private final Consumer<T> then;
  private boolean running;

  Chore(Leader leader, String action, long periodMs, Supplier<T> call, Consumer<T> then) {
    this.jobs = leader.control();
    this.interval = new Interval(leader.context().clock(), periodMs);
    this.retry = new Retry(leader.context(), action);
    this.call = call;
    this.then = then;
    interval.restart();
  }

  void runIfDue() {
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
