package io.lakeferry.it.benchmark;

import io.lakeferry.demo.TripsDatabase;
import java.util.Map;

/** Where the trips of a {@link TripsDatabase} are mirrored to, as a reader sees it. */
interface TripsLake extends AutoCloseable {
  /** The settings of a sink that writes here. Callers may add to the map. */
  Map<String, String> sinkSettings(String prefix);

  /** The rows that commits have written, counting those that were replaced later. */
  long writtenRows();

  /** The rows that a reader sees, by the commits' own counts. */
  long liveRows();

  RowDigest digest();

  @Override
  void close();
}
