package io.lakeferry.it.benchmark;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The worker's and the broker's processor time for each byte of source data, over several kinds of
 * work. One worker does them all, so that none pays for starting it.
 */
final class UnitCosts implements AutoCloseable {
  static final String PLAIN = "plain";

  private final Figures figures;
  private final Map<String, Double> nanosPerByte = new LinkedHashMap<>();
  private Contender<?> previous;

  UnitCosts(Figures figures) {
    this.figures = figures;
  }

  /** Closes the pipeline before this one, and hands its worker on. */
  <L extends TripsLake> Contender<L> next(Contender<L> pipeline) {
    if (previous != null) {
      pipeline.takeWorkerOf(previous);
    }
    previous = pipeline;
    return pipeline;
  }

  /** Stops the last pipeline, before its database goes. */
  void rest() {
    previous.stopConnectors();
  }

  void note(String name, Contender.Lap lap, long rows, double bytesPerRow) {
    lap.addTo(figures, name, rows);
    nanosPerByte.put(name, lap.ownCpuSeconds() * 1e9 / (rows * bytesPerRow));
    figures.add(name + ": CPU ns a byte", nanosPerByte.get(name));
  }

  /** Sets each cost against that of the work called {@link #PLAIN}. */
  void report(String file) {
    nanosPerByte.forEach(
        (name, nanos) ->
            figures.add(name + ": times the plain one's CPU", nanos / nanosPerByte.get(PLAIN)));
    Report.write(file, new Report(figures).markdown());
  }

  @Override
  public void close() {
    if (previous != null) {
      previous.close();
    }
  }
}
