package io.lakeferry.sink.hudi.timeline;

import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hudi.avro.model.HoodieCleanMetadata;
import org.jspecify.annotations.Nullable;

/**
 * The data files of a partitioned table. After one whole listing, it lists only the partitions that
 * the timeline's new instants name. Not thread-safe.
 */
final class Listing {
  private final TableFolder table;
  private final Map<String, List<DataFile>> byPartition = new HashMap<>();
  private @Nullable Actions listedAt;

  /** Finds what a completed commit did. */
  interface Outcomes {
    Outcome of(Action commit) throws IOException;
  }

  Listing(TableFolder table) {
    this.table = table;
  }

  /** The actions were listed before this call, so the files of the completed ones are in place. */
  List<DataFile> files(Actions actions, Outcomes outcomes) throws IOException {
    Actions before = listedAt;
    forget();
    Optional<Set<String>> changed =
        before == null ? Optional.empty() : changedBetween(before, actions, outcomes);
    if (changed.isPresent()) {
      for (String partition : changed.get()) {
        byPartition.put(partition, DataFile.in(table, partition));
        byPartition.remove(partition, List.of());
      }
    } else {
      byPartition.clear();
      byPartition.putAll(
          DataFile.in(table).stream().collect(Collectors.groupingBy(DataFile::partition)));
    }
    listedAt = actions;
    return byPartition.values().stream().flatMap(List::stream).toList();
  }

  /** For a change to the files that the timeline does not show. */
  void forget() {
    listedAt = null;
  }

  /** Empty if the timeline cannot tell. */
  private Optional<Set<String>> changedBetween(Actions before, Actions now, Outcomes outcomes)
      throws IOException {
    List<Action> known = before.commits();
    if (known.isEmpty()
        || now.write(known.get(known.size() - 1).time()).isEmpty()
        || before.pendingWrites().stream().anyMatch(write -> now.write(write.time()).isEmpty())) {
      // Something was taken back, or may have been archived unseen.
      return Optional.empty();
    }
    Set<Action> seen = new HashSet<>(known);
    before.others().forEach(seen::add);
    Set<String> partitions = new HashSet<>();
    for (Action commit : now.commits()) {
      if (!seen.contains(commit)) {
        partitions.addAll(outcomes.of(commit).partitions());
      }
    }
    for (Action other : now.others().filter(a -> a.isCompleted() && !seen.contains(a)).toList()) {
      byte[] content =
          other.kind().equals(Action.CLEAN) ? table.readInstant(other.file()) : new byte[0];
      if (content.length == 0) {
        return Optional.empty();
      }
      partitions.addAll(
          HudiLibrary.deserialize(content, HoodieCleanMetadata.class)
              .getPartitionMetadata()
              .keySet());
    }
    return Optional.of(partitions);
  }
}
