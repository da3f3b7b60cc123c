package io.lakeferry.it.benchmark;

import java.util.ArrayList;
import java.util.List;

/** When a pipeline's commits appeared, and how many rows each made it. */
final class Timeline {
  private final List<Commit> commits = new ArrayList<>();

  private record Commit(double seconds, long rows) {}

  void note(double seconds, long rows) {
    if (rows > (commits.isEmpty() ? 0 : last().rows())) {
      commits.add(new Commit(seconds, rows));
    }
  }

  double seconds() {
    return last().seconds();
  }

  /**
   * The time that more rows would have taken, if the rest came at the best speed. So neither
   * starting nor warming up counts against the pipeline more than once.
   */
  double secondsFor(long rows) {
    return seconds() + (rows - last().rows()) / bestSpeed();
  }

  /** The rows a second in the fastest stretch that has a third of them. */
  private double bestSpeed() {
    double best = last().rows() / seconds();
    for (Commit from : commits) {
      for (Commit to : commits) {
        if (to.rows() - from.rows() >= last().rows() / 3) {
          best = Math.max(best, (to.rows() - from.rows()) / (to.seconds() - from.seconds()));
        }
      }
    }
    return best;
  }

  private Commit last() {
    return commits.get(commits.size() - 1);
  }
}
