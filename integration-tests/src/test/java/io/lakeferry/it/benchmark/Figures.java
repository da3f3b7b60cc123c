package io.lakeferry.it.benchmark;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.DoubleStream;

/** What has been measured: for each name, a value from each run. */
final class Figures {
  private final Map<String, List<Double>> runs = new LinkedHashMap<>();

  void add(String name, double value) {
    runs.computeIfAbsent(name, first -> new ArrayList<>()).add(value);
    System.out.printf(Locale.ROOT, "%-70s %s%n", name, text(value));
  }

  Set<String> names() {
    return runs.keySet();
  }

  boolean has(String name) {
    return runs.containsKey(name);
  }

  List<Double> runs(String name) {
    return runs.get(name);
  }

  double median(String name) {
    return median(runs.get(name).stream().mapToDouble(Double::doubleValue));
  }

  static double median(DoubleStream values) {
    double[] sorted = values.sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  /** Three digits, which is more than the machine can repeat. */
  static String text(double value) {
    return String.format(
        Locale.ROOT, value >= 100 ? "%,.0f" : value >= 10 ? "%.1f" : "%.2f", value);
  }
}
