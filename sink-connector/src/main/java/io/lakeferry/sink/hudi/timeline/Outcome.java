package io.lakeferry.sink.hudi.timeline;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.hudi.common.model.WriteOperationType;
import org.jspecify.annotations.Nullable;

/**
 * What a completed instant did, as far as the sink cares.
 *
 * @param partitions those that it wrote files to
 */
record Outcome(
    Action action,
    String operation,
    Optional<Stamp> stamp,
    List<String> replaced,
    Set<String> partitions) {
  static Outcome of(Action action, byte[] content) throws IOException {
    if (content.length == 0 || !action.isCommit()) {
      return of(action, null, null, List.of(), null);
    }
    if (action.kind().equals(Action.REPLACE)) {
      var replace =
          HudiLibrary.deserialize(
              content, org.apache.hudi.avro.model.HoodieReplaceCommitMetadata.class);
      Map<String, List<String>> ids =
          Objects.requireNonNullElse(replace.getPartitionToReplaceFileIds(), Map.of());
      return of(
          action,
          replace.getOperationType(),
          replace.getExtraMetadata(),
          ids.values().stream().flatMap(List::stream).toList(),
          replace.getPartitionToWriteStats());
    }
    var commit =
        HudiLibrary.deserialize(content, org.apache.hudi.avro.model.HoodieCommitMetadata.class);
    return of(
        action,
        commit.getOperationType(),
        commit.getExtraMetadata(),
        List.of(),
        commit.getPartitionToWriteStats());
  }

  private static Outcome of(
      Action action,
      @Nullable String operation,
      @Nullable Map<String, String> extra,
      List<String> replaced,
      @Nullable Map<String, ?> written) {
    return new Outcome(
        action,
        Objects.requireNonNullElse(operation, ""),
        Stamp.in(Objects.requireNonNullElse(extra, Map.of())),
        replaced,
        written == null ? Set.of() : Set.copyOf(written.keySet()));
  }

  /** Whether the sink wrote rows here. A table service may have copied the stamp. */
  boolean isOurs() {
    return stamp.isPresent() && !isService();
  }

  /** Whether the rows may differ from what that commit of the sink left. */
  boolean disturbs(Action ours) {
    if (action.completion().compareTo(ours.completion()) <= 0) {
      return false;
    }
    if (is(WriteOperationType.CLUSTER)) {
      // It has not seen what was written after it was planned.
      return action.time().compareTo(ours.completion()) < 0;
    }
    return !isService();
  }

  private boolean isService() {
    return is(WriteOperationType.COMPACT)
        || is(WriteOperationType.LOG_COMPACT)
        || is(WriteOperationType.CLUSTER);
  }

  private boolean is(WriteOperationType type) {
    return operation.equalsIgnoreCase(type.name());
  }
}
