package io.lakeferry.it;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Compares two collections of rows, in any order, counting equal rows. */
final class RowDifference {
  private static final int ROWS_SHOWN = 10;
  private static final int CHARACTERS_SHOWN = 400;

  private RowDifference() {}

  /** Empty if both hold the same rows, each equally often. */
  static Optional<String> between(List<List<Object>> source, List<List<Object>> lake) {
    Map<List<Object>, Integer> surplus = new LinkedHashMap<>();
    source.forEach(row -> surplus.merge(row, -1, Integer::sum));
    lake.forEach(row -> surplus.merge(row, 1, Integer::sum));
    surplus.values().removeIf(count -> count == 0);
    if (surplus.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        "The source has %d rows and the lake %d.%nMissing from the lake:%s%nOnly in the lake:%s"
            .formatted(source.size(), lake.size(), show(surplus, -1), show(surplus, 1)));
  }

  private static String show(Map<List<Object>, Integer> surplus, int sign) {
    List<String> rows =
        surplus.entrySet().stream()
            .filter(entry -> Integer.signum(entry.getValue()) == sign)
            .map(entry -> "\n  " + entry.getKey() + " x" + Math.abs(entry.getValue()))
            .map(row -> row.substring(0, Math.min(row.length(), CHARACTERS_SHOWN)))
            .sorted()
            .toList();
    return " " + rows.size() + rows.stream().limit(ROWS_SHOWN).collect(Collectors.joining());
  }
}
