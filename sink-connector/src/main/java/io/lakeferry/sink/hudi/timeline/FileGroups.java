package io.lakeferry.sink.hudi.timeline;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * A table's data files, sorted into slices by Hudi's rules. Hudi's own view would stat every file
 * and read the archive, which is too slow to do at each commit.
 */
final class FileGroups {
  private final List<DataFile> files;
  private final Actions actions;
  private final Map<String, String> replacedAt;
  private final Map<String, List<DataFile>> live = new TreeMap<>();
  private final Map<String, Slice> slices = new TreeMap<>();

  FileGroups(Path root, List<DataFile> files, Actions actions, Map<String, String> replacedAt) {
    this.files = files;
    this.actions = actions;
    this.replacedAt = replacedAt;
    for (DataFile file : files) {
      if (!replacedAt.containsKey(file.fileId())
          && actions.visibleSince(file.instant()).isPresent()) {
        live.computeIfAbsent(file.fileId(), id -> new ArrayList<>()).add(file);
      }
    }
    for (List<DataFile> group : live.values()) {
      group.stream()
          .filter(file -> !file.log())
          .max(Comparator.comparing(DataFile::instant))
          .ifPresent(base -> slices.put(base.fileId(), sliceOn(root, base, group)));
    }
  }

  private Slice sliceOn(Path root, DataFile base, List<DataFile> group) {
    List<Path> logs =
        group.stream()
            .filter(DataFile::log)
            .filter(
                log ->
                    actions.visibleSince(log.instant()).orElseThrow().compareTo(base.instant())
                        >= 0)
            .sorted(
                Comparator.comparing(DataFile::instant)
                    .thenComparingInt(DataFile::version)
                    .thenComparing(DataFile::name))
            .map(log -> root.resolve(log.name()))
            .toList();
    return new Slice(base.fileId(), root.resolve(base.name()), base.instant(), logs);
  }

  /** This includes groups without a base file, which only other engines write. */
  Set<String> liveIds() {
    return live.keySet();
  }

  List<Slice> slices() {
    return List.copyOf(slices.values());
  }

  Optional<Slice> slice(String fileId) {
    return Optional.ofNullable(slices.get(fileId));
  }

  /** Files of no instant. They would show once the archive has passed their time. */
  List<DataFile> strays() {
    return files.stream().filter(file -> actions.isStray(file.instant())).toList();
  }

  /** Whether any file was superseded before this instant. */
  boolean hasObsolete(String instant) {
    Predicate<String> earlier = time -> time.compareTo(instant) < 0;
    return files.stream()
            .anyMatch(file -> earlier.test(replacedAt.getOrDefault(file.fileId(), instant)))
        || live.values().stream()
            .anyMatch(
                group ->
                    group.stream().filter(f -> !f.log() && earlier.test(f.instant())).count() > 1);
  }
}
