package io.lakeferry.sink.hudi.timeline;

import io.lakeferry.common.TableException;
import io.lakeferry.sink.lake.Progress;
import io.lakeferry.sink.lake.TableState;
import io.lakeferry.sink.lake.TableType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads a table from its listings, and opens only the instants that it has not just read. */
final class SnapshotReader {
  private final TableFolder table;
  private final TableType type;
  private final Path base;
  private final HudiLibrary hudi;
  private final Listing listing;
  private Map<Action, Outcome> known = Map.of();
  private Map<Action, Outcome> used = new HashMap<>();
  private @Nullable Action archivedBefore;
  private List<Outcome> archived = List.of();

  SnapshotReader(TableFolder table, TableType type, Path base, HudiLibrary hudi) {
    this.table = table;
    this.type = type;
    this.base = base;
    this.hudi = hudi;
    this.listing = new Listing(table);
  }

  /** The next read lists every partition. */
  synchronized void forgetFiles() {
    listing.forget();
  }

  synchronized Snapshot read() throws IOException {
    known = used;
    used = new HashMap<>();
    Optional<TableProperties> properties = TableProperties.read(table, type, base);
    Actions actions = properties.isPresent() ? Actions.of(table) : new Actions(List.of());
    List<Action> commits = actions.commits();
    List<DataFile> files =
        properties.filter(TableProperties::isPartitioned).isPresent()
            ? listing.files(actions, this::outcome)
            : DataFile.in(table, "");
    FileGroups groups = new FileGroups(table.root(), files, actions, replacedAt(commits));
    List<Outcome> recent = backToOurs(commits);
    Optional<Outcome> ours = recent.stream().filter(Outcome::isOurs).findFirst();
    TableState state;
    boolean disturbed = false;
    if (ours.isPresent()) {
      Action last = ours.get().action();
      String progress = ours.get().stamp().orElseThrow().progress();
      state = new TableState.Mirrored(Progress.fromJson(table.name(), progress));
      disturbed =
          recent.stream().anyMatch(outcome -> outcome.disturbs(last))
              || actions.others().anyMatch(a -> a.undoes() && a.time().compareTo(last.time()) > 0);
    } else {
      state = groups.liveIds().isEmpty() ? new TableState.Vacant() : new TableState.Foreign();
    }
    List<Compaction> compactions = new ArrayList<>();
    for (Action pending : actions.pendingCompactions()) {
      CompactionPlans.read(table, pending).ifPresent(compactions::add);
    }
    return new Snapshot(properties, actions, groups, state, ours, disturbed, compactions);
  }

  private Map<String, String> replacedAt(List<Action> commits) throws IOException {
    Map<String, String> times = new HashMap<>();
    for (Action commit : commits) {
      if (commit.kind().equals(Action.REPLACE)) {
        outcome(commit).replaced().forEach(fileId -> times.put(fileId, commit.time()));
      }
    }
    return times;
  }

  /** From the last commit to complete, back to the sink's own if there is one. */
  private List<Outcome> backToOurs(List<Action> commits) throws IOException {
    List<Action> newestFirst = new ArrayList<>(commits);
    newestFirst.sort(Comparator.comparing(Action::completion).reversed());
    List<Outcome> recent = new ArrayList<>();
    for (Action commit : newestFirst) {
      Outcome outcome = outcome(commit);
      recent.add(outcome);
      if (outcome.isOurs()) {
        return recent;
      }
    }
    if (!commits.isEmpty()) {
      if (!commits.get(0).equals(archivedBefore)) {
        archived = Archive.sinceOurs(table, hudi);
        archivedBefore = commits.get(0);
      }
      recent.addAll(archived);
    }
    return recent;
  }

  private Outcome outcome(Action commit) throws IOException {
    Outcome outcome = used.getOrDefault(commit, known.get(commit));
    if (outcome == null) {
      byte[] content = table.readInstant(commit.file());
      try {
        outcome = Outcome.of(commit, content);
      } catch (IOException | org.apache.avro.AvroRuntimeException e) {
        throw new TableException(
            "%s has a damaged commit, %s. Restore that file, or delete the table's folder and give full.refresh a new value on the source."
                .formatted(table, commit.file()),
            e);
      }
    }
    used.put(commit, outcome);
    return outcome;
  }
}
