package io.lakeferry.cli.demo;

import java.util.Map;

/** Where the trips of a {@link TripsDatabase} are mirrored to, as a reader sees it. */
public interface TripsLake extends AutoCloseable {
  /** The settings of a sink that writes here. Callers may add to the map. */
  Map<String, String> sinkSettings(String prefix);

  /** The rows that commits have written, counting those that were replaced later. */
  long writtenRows();

  boolean contains(TripsDatabase.Key key);

  RowDigest digest();

  /** Tells the user how to make the table a view named {@code trips} in Spark SQL. */
  String howToOpen();

  @Override
  void close();
}
