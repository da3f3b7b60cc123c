package io.lakeferry.it.fuzz;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Every state that one schema's tables have had, against which it judges the lake. */
final class Oracle {
  /** By selected name, the states that a lake table of that name may show, oldest first. */
  private final Map<String, List<SourceTable>> states = new TreeMap<>();

  private final Map<String, Set<String>> identities = new HashMap<>();
  private List<SourceTable> current = List.of();

  /** Takes the tables as they are after a commit. */
  void record(List<SourceTable> tables) {
    current = tables;
    for (SourceTable table : tables) {
      if (table.selected()) {
        identities.computeIfAbsent(table.name(), any -> new HashSet<>()).add(table.identity());
      }
    }
    // A table that is renamed and then renamed back is the same table all along.
    identities.forEach(
        (name, bearers) ->
            tables.stream()
                .filter(table -> bearers.contains(table.identity()))
                .sorted(Comparator.comparing(table -> table.name().equals(name)))
                .forEach(states.computeIfAbsent(name, any -> new ArrayList<>())::add));
  }

  List<SourceTable> current() {
    return current;
  }

  /** The names that have ever been selected. */
  Set<String> names() {
    return states.keySet();
  }

  /** Finds the first version that is no state of the source, or an older one than the last. */
  Optional<Violation> checkVersions(String name, List<LakeVersion> versions) {
    List<SourceTable> history = states.get(name);
    int at = 0;
    for (int i = 0; i < versions.size(); i++) {
      int from = at;
      while (at < history.size() && !showsUnderAnyNames(versions.get(i), history, at)) {
        at++;
      }
      if (at == history.size()
          || (i > 0
              && revives(
                  versions.get(i - 1), versions.get(i), history.subList(from, history.size())))) {
        return Optional.of(
            new Violation(
                Violation.Kind.FALSE_VERSION,
                "version %d of %d of table %s is%n  %s%nbut from the version before on the source had only%n  %s"
                    .formatted(
                        i + 1,
                        versions.size(),
                        name,
                        sorted(versions.get(i).rows()),
                        history.stream()
                            .skip(from)
                            .map(state -> sorted(state.rows()).toString())
                            .distinct()
                            .collect(joining("\n  ")))));
      }
    }
    return Optional.empty();
  }

  /** Compares the newest version with a selected table as it stands, dropped columns gone. */
  Optional<Violation> checkEqual(SourceTable table, List<LakeVersion> versions) {
    if (versions.isEmpty()) {
      return Optional.of(
          new Violation(Violation.Kind.UNEQUAL, "table " + table.name() + " is not in the lake"));
    }
    LakeVersion last = versions.get(versions.size() - 1);
    List<SourceTable> history = states.get(table.name());
    boolean complete =
        table.fields().stream()
            .allMatch(field -> field.generated() || last.columns().contains(field.name()));
    boolean exact =
        table.fields().stream().map(SourceTable.Field::name).toList().containsAll(last.columns());
    return complete && exact && shows(last, table, history)
        ? Optional.empty()
        : Optional.of(
            new Violation(
                Violation.Kind.UNEQUAL,
                "table %s ends as%n  %s %s%nbut the source has%n  %s %s"
                    .formatted(
                        table.name(),
                        last.columns(),
                        sorted(last.rows()),
                        table.fields().stream().map(SourceTable.Field::name).toList(),
                        sorted(table.rows()))));
  }

  /** Whether a column has come with values, although the source has had none of its name since. */
  private static boolean revives(LakeVersion before, LakeVersion version, List<SourceTable> since) {
    Set<String> live = namesIn(since);
    return version.columns().stream()
        .anyMatch(
            column ->
                !before.columns().contains(column)
                    && !live.contains(column)
                    && hasValues(version, column));
  }

  private static Set<String> namesIn(List<SourceTable> states) {
    return states.stream()
        .flatMap(state -> state.fields().stream())
        .map(SourceTable.Field::name)
        .collect(toSet());
  }

  /** A column that is renamed and then renamed back is the same column all along. */
  private static boolean showsUnderAnyNames(
      LakeVersion version, List<SourceTable> history, int at) {
    SourceTable state = history.get(at);
    List<SourceTable> past = history.subList(0, at + 1);
    return state.rows().size() == version.rows().size()
        && history.stream()
            .skip(at)
            .filter(later -> later.identity().equals(state.identity()))
            .anyMatch(later -> shows(version, state.namedAsIn(later), past));
  }

  /**
   * Compares on the state's columns. Any other column of the lake must be one that was dropped
   * before, or be NULL throughout. A generated column may be missing, as the log omits some.
   */
  private static boolean shows(LakeVersion version, SourceTable state, List<SourceTable> past) {
    List<String> compared =
        state.fields().stream()
            .filter(field -> !field.generated() || hasValues(version, field.name()))
            .map(SourceTable.Field::name)
            .toList();
    Set<String> known = namesIn(past);
    return version.columns().stream()
            .allMatch(column -> known.contains(column) || !hasValues(version, column))
        && counts(state.rows(), compared).equals(counts(version.rows(), compared));
  }

  private static boolean hasValues(LakeVersion version, String column) {
    return version.rows().stream().anyMatch(row -> row.get(column) != null);
  }

  private static Map<List<String>, Long> counts(
      List<Map<String, String>> rows, List<String> columns) {
    return rows.stream()
        .collect(
            Collectors.groupingBy(
                row -> columns.stream().map(row::get).toList(), Collectors.counting()));
  }

  private static List<String> sorted(List<Map<String, String>> rows) {
    return rows.stream().map(Map::toString).sorted().toList();
  }
}
