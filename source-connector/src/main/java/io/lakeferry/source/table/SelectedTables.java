package io.lakeferry.source.table;

import static java.util.Objects.requireNonNull;

import io.lakeferry.common.chunk.ChunkPlan;
import io.lakeferry.common.model.TableId;
import io.lakeferry.source.database.TableStatus;
import io.lakeferry.source.offset.StoredOffsets;
import io.lakeferry.source.offset.StreamOffset;
import io.lakeferry.source.offset.TableBaseline;
import io.lakeferry.source.offset.TableOffset;
import io.lakeferry.source.task.IntervalTimer;
import io.lakeferry.source.task.PeriodicJob;
import io.lakeferry.source.task.TaskContext;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The life cycles of all selected tables. It keeps their set in step with the catalog, advances
 * them, and stores where they stand in the stream's offset.
 */
public final class SelectedTables<S extends SyncStrategy> {
  private final LeaderContext leader;
  private final Function<TableLifecycle<S>, S> strategies;
  private final Map<TableId, TableLifecycle<S>> tables = new LinkedHashMap<>();
  private final PeriodicJob<List<TableStatus>> catalog;
  private final IntervalTimer flush;
  private final IntervalTimer cleaning;

  /**
   * Goes on with the tables of the offset from which the leader starts.
   *
   * @param listing reads the selected tables from the catalog, in the background
   */
  public SelectedTables(
      LeaderContext leader,
      Function<TableLifecycle<S>, S> strategies,
      Supplier<List<TableStatus>> listing) {
    TaskContext context = leader.context();
    this.leader = leader;
    this.strategies = strategies;
    this.flush = new IntervalTimer(context.clock(), context.settings().pollIntervalMs());
    this.cleaning = new IntervalTimer(context.clock(), context.settings().catalogPollIntervalMs());
    this.catalog =
        new PeriodicJob<>(
            context,
            leader.control(),
            "read the catalog",
            context.settings().catalogPollIntervalMs(),
            listing);
    List<TableOffset> stored = leader.output().start().tables();
    Map<TableId, TableBaseline> baselines = context.offsets().baselines(stored);
    Map<TableId, ChunkPlan> plans =
        context.plans(stored.stream().filter(TableOffset::isLoading).toList());
    stored.forEach(table -> add(table, baselines.get(table.id()), plans.get(table.id())));
  }

  private S add(TableOffset stored, @Nullable TableBaseline baseline, @Nullable ChunkPlan plan) {
    TableLifecycle<S> table = new TableLifecycle<>(leader, stored, baseline, strategies);
    tables.put(stored.id(), table);
    table.strategy().resume(stored, plan);
    return table.strategy();
  }

  /** The table's strategy, or null if it is not selected. */
  public @Nullable S get(TableId id) {
    TableLifecycle<S> table = tables.get(id);
    return table == null ? null : table.strategy();
  }

  public Stream<S> all() {
    return tables.values().stream().map(TableLifecycle::strategy);
  }

  /** Takes a reading of the whole catalog: retires the tables that are gone, and adds new ones. */
  public void observe(List<TableStatus> selected) {
    TaskContext context = leader.context();
    StoredOffsets.checkRoomFor(selected.size(), context.settings().passes().mode());
    List<TableId> ids = selected.stream().map(TableStatus::id).toList();
    context.topics().select(ids).forEach(context::store);
    Set<TableId> gone = new LinkedHashSet<>(tables.keySet());
    ids.forEach(gone::remove);
    gone.forEach(id -> requireNonNull(tables.remove(id)).retire());
    for (TableStatus status : selected) {
      S known = get(status.id());
      S table = known != null ? known : add(TableOffset.waiting(status.id(), 0, 0), null, null);
      table.observe(status);
    }
  }

  /**
   * Advances every table, and then seals if that is due or a heartbeat forces it.
   *
   * @return whether it has sealed
   */
  public boolean step(boolean heartbeat) {
    leader.control().collect();
    catalog.poll().ifPresent(this::observe);
    boolean mayBeginLoads = !leader.delivery().beginsLoadsTogether() || !isAnySoonReady();
    tables.values().forEach(table -> table.advance(mayBeginLoads));
    if (cleaning.elapsed()) {
      deleteOutdatedBaselines();
    }
    boolean due = heartbeat || flush.elapsed();
    if (due) {
      seal(heartbeat);
    }
    return due;
  }

  /**
   * Connect stores offsets late and each on its own, so only the store can say which are needed.
   */
  private void deleteOutdatedBaselines() {
    if (tables.values().stream().noneMatch(table -> table.baselines().hasOutdated())) {
      return;
    }
    Optional<StreamOffset> own =
        leader.context().offsets().stream()
            .filter(stored -> stored.run() == leader.output().run().id());
    for (TableOffset stored : own.map(StreamOffset::tables).orElse(List.of())) {
      TableLifecycle<S> table = tables.get(stored.id());
      if (table != null) {
        table.baselines().deleteBefore(stored.baseline());
      }
    }
  }

  private boolean isAnySoonReady() {
    return tables.values().stream()
        .anyMatch(
            table ->
                table.state() instanceof LifecycleState.Waiting waiting
                    && waiting.preparation().isSoonReady());
  }

  /** Sends all that is buffered, and then an offset that says so. */
  public void seal(boolean evenIfIdle) {
    all().forEach(SyncStrategy::flush);
    leader
        .output()
        .seal(
            tables.values().stream()
                .map(table -> table.offset(table.baselines().currentId()))
                .toList(),
            evenIfIdle);
  }
}
