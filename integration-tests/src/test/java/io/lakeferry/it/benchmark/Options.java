package io.lakeferry.it.benchmark;

import java.util.List;

/** The {@code -Dbenchmark.*} properties. */
final class Options {
  static final int RUNS = Integer.getInteger("benchmark.runs", 3);
  static final int ROWS = Integer.getInteger("benchmark.rows", 10_000_000);
  static final int SMALL_ROWS = ROWS / 10;
  static final int CHANGES = ROWS / 5;

  /** How much of a load the peer does, from 0 to 1. The rest is projected. */
  static final double PEER_SHARE = Double.parseDouble(System.getProperty("benchmark.peer", "0.1"));

  static final boolean SCHEMAS = !Boolean.getBoolean("benchmark.schemaless");

  /** A JVM option for Lakeferry's workers, or null. */
  static final String PROFILER = System.getProperty("benchmark.profiler");

  private Options() {}

  static boolean wants(String part) {
    String parts = System.getProperty("benchmark.parts");
    return parts == null || List.of(parts.split(",", -1)).contains(part);
  }
}
