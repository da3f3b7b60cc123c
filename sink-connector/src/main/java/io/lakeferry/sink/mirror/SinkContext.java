package io.lakeferry.sink.mirror;

import io.lakeferry.sink.SinkSettings;
import io.lakeferry.sink.lake.Lake;
import io.lakeferry.sink.metrics.SinkMetrics;
import io.lakeferry.sink.work.Spool;
import io.lakeferry.sink.write.Writers;
import java.time.InstantSource;

/** A task's surroundings. A simulation supplies its own. */
public record SinkContext(
    SinkSettings settings,
    Lake lake,
    Spool spool,
    Writers writers,
    Partitions partitions,
    InstantSource clock,
    SinkMetrics metrics) {
  /** With metrics that nobody sees. */
  public SinkContext(
      SinkSettings settings,
      Lake lake,
      Spool spool,
      Writers writers,
      Partitions partitions,
      InstantSource clock) {
    this(settings, lake, spool, writers, partitions, clock, new SinkMetrics(clock));
  }
}
