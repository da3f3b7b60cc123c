package io.lakeferry.sink.sequence;

import static java.util.Objects.requireNonNull;

import io.lakeferry.common.page.Lineage;
import io.lakeferry.common.page.Message;
import io.lakeferry.common.page.SyncMode;
import io.lakeferry.common.row.MalformedDataException;
import io.lakeferry.sink.lake.Bookmark;
import io.lakeferry.sink.lake.Cursor;
import io.lakeferry.sink.lake.Numbering;
import io.lakeferry.sink.lake.Progress;
import io.lakeferry.sink.lake.Strategy;
import io.lakeferry.sink.work.Spool;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts one table's pages in order. Reading again from any progress that it gave out leads to the
 * same versions. One thread uses it.
 */
public final class Sequencer implements AutoCloseable {
  private final Spool spool;
  private final Ownership ownership;
  private final Strategy strategy;
  private final Complaints complaints;
  private final Writes writes;
  private final OpenUnits transactions;
  private final NavigableMap<Long, OpenLoad> loads = new TreeMap<>();
  private final Troubles troubles = new Troubles();
  private @Nullable Copy visible;

  /** The progress that was found, or else that of the latest whole load. */
  private @Nullable Progress built;

  private boolean forked;

  private @Nullable Bookmark latest;
  private long newestLoad;

  public Sequencer(
      Spool spool, Ownership ownership, Strategy strategy, Complaints complaints, Writes writes) {
    this.strategy = strategy;
    this.spool = spool;
    this.ownership = ownership;
    this.complaints = complaints;
    this.writes = writes;
    this.transactions = new OpenUnits(spool);
    Optional<Progress> stored = ownership.progress();
    if (stored.isPresent()) {
      built = stored.get();
      visible = new Copy(spool, built.cursor());
      newestLoad = visible.load();
      if (built.strategy() != strategy) {
        troubles.raise(
            new Trouble(
                complaints.otherStrategy(built.strategy(), strategy),
                built.resume(),
                newestLoad + 1,
                Trouble.NO_POSITION));
      }
    }
  }

  /**
   * Takes the topic's next page.
   *
   * @throws MalformedDataException if it contradicts itself or its unit
   */
  public void accept(Arrival arrival) {
    Message message = arrival.page().message();
    if (!arrival.page().table().equals(complaints.table())) {
      throw new MalformedDataException("it belongs to table " + arrival.page().table());
    }
    latest = arrival.bookmark();
    long run = arrival.page().run();
    if (message instanceof Message.FromLog fromLog) {
      troubles.heardFrom(run);
      heard(run, fromLog.lineage().load());
    }
    if (message instanceof Message.ChunkRows rows) {
      OpenLoad load = loads.get(rows.load());
      if (load != null) {
        load.add(arrival, rows)
            .ifPresent(chunk -> writes.chunk(load.load(), load.rebuilds(), chunk));
      }
    } else if (message instanceof Message.Changes changes) {
      changes(arrival, changes);
    } else if (message instanceof Message.Checkpoint checkpoint) {
      checkpoint(arrival, checkpoint);
    } else if (message instanceof Message.LoadBegin begin) {
      begin(arrival, begin);
    } else if (message instanceof Message.LoadEnd end && end.lineage().isIncrement()) {
      endIncrement(arrival, end);
    } else if (message instanceof Message.LoadEnd end) {
      requireEnded(end.lineage().load(), arrival, load -> load.end(end));
    } else if (message instanceof Message.SetAside aside && aside.id() > newestApplied()) {
      troubles.raiseForSource(aside, arrival);
      heard(run, aside.id());
    } else if (message instanceof Message.Retired retired && retired.id() > newestApplied()) {
      abandonIf(load -> load.copy().load() < retired.id() && !load.ended());
      troubles.retired(retired.id(), run);
    }
    publishIfDue();
    transactions.discardIf(unit -> !isWanted((Message.Changes) unit.first()));
  }

  private void heard(long run, long latestLoad) {
    loads.forEach(
        (id, load) -> {
          if (load.heard(run, id == latestLoad)) {
            writes.suspend(id);
          }
        });
  }

  private void changes(Arrival arrival, Message.Changes changes) {
    List<Message.Transaction> listed = changes.transactions();
    if (changes.part().whole()) {
      offer(arrival, changes, changes.payload().count(), null);
    } else if (isWanted(changes)) {
      transactions.add(arrival, changes).ifPresent(unit -> offerLong(arrival, changes, unit));
    }
    if (!changes.part().whole() && !listed.isEmpty()) {
      // If a part was lost, this finds the gap now and not only at the table's next transaction.
      long position = listed.get(0).position();
      Message.Checkpoint after =
          new Message.Checkpoint(changes.lineage(), position, position, null);
      offer(arrival, changes.lineage(), position, copy -> copy.offer(after, arrival.bytes()));
    }
  }

  private void checkpoint(Arrival arrival, Message.Checkpoint checkpoint) {
    Copy.Fit fit =
        offer(
            arrival,
            checkpoint.lineage(),
            checkpoint.prev(),
            copy -> copy.offer(checkpoint, arrival.bytes()));
    if (fit == Copy.Fit.FOLLOWS) {
      troubles.checkpointFitted(arrival.page().run());
    }
    // An increment that is lost shows as a gap.
    if (!checkpoint.lineage().isIncrement()) {
      requireEnded(checkpoint.lineage().load(), arrival, OpenLoad::ended);
    }
  }

  private void offerLong(Arrival arrival, Message.Changes changes, Unit unit) {
    try {
      offer(arrival, changes, unit.rows(), unit);
    } finally {
      unit.pages().close();
    }
  }

  private void offer(Arrival arrival, Message.Changes changes, long count, @Nullable Unit unit) {
    List<Message.Transaction> listed = changes.transactions();
    if (listed.isEmpty()
        || listed.stream().mapToLong(Message.Transaction::changes).sum() != count) {
      throw new MalformedDataException("its transactions do not add up to its changes");
    }
    long newest = listed.get(listed.size() - 1).position();
    Copy.Fit fit =
        offer(
            arrival, changes.lineage(), newest, copy -> copy.offer(changes, arrival.bytes(), unit));
    if (fit == Copy.Fit.FOLLOWS) {
      troubles.transactionApplied(newest);
    }
  }

  /** Offers a message to the copies that it concerns, and returns how it fits the visible one. */
  private Copy.Fit offer(
      Arrival arrival, Lineage lineage, long newest, Function<Copy, Copy.Fit> offer) {
    OpenLoad load = loads.get(lineage.load());
    if (load != null) {
      // What a load misses shows at its end.
      Copy.Fit unused = offer.apply(load.copy());
    }
    if (visible == null || lineage.base() > visible.load()) {
      if (loads.ceilingKey(lineage.base()) == null) {
        troubles.raise(new Trouble(complaints.noLoad(arrival.offset()), latest, lineage.base(), 0));
      }
      return Copy.Fit.GAP;
    }
    if (troubles.halted()) {
      return Copy.Fit.REPEAT;
    }
    if (!visible.isContinuedBy(lineage)) {
      // A zombie may speak of an older epoch. A later run that does has taken up its offsets.
      if (arrival.page().isFromRunAfter(visible.load())) {
        troubles.raise(
            new Trouble(complaints.olderEpoch(arrival.offset()), latest, visible.load() + 1, 0));
      }
      return Copy.Fit.REPEAT;
    }
    Copy.Fit fit = offer.apply(visible);
    if (fit == Copy.Fit.GAP) {
      troubles.raise(
          new Trouble(complaints.gap(arrival.offset()), latest, nextLoad(lineage), newest));
    } else if (fit == Copy.Fit.FORK) {
      forked = true;
      troubles.raise(
          new Trouble(
              complaints.fork(arrival.offset()), latest, nextLoad(lineage), Trouble.NO_POSITION));
    }
    return fit;
  }

  private long nextLoad(Lineage lineage) {
    return Math.max(lineage.load(), visibleLoad() + 1);
  }

  private boolean isWanted(Message.Changes changes) {
    Lineage lineage = changes.lineage();
    OpenLoad load = loads.get(lineage.load());
    return (load != null && !load.copy().isPast(lineage, changes.prev()))
        || (visible != null
            && !troubles.halted()
            && visible.isContinuedBy(lineage)
            && !visible.isPast(lineage, changes.prev()));
  }

  /** It cancels no other load, as it may be a zombie's. */
  private void begin(Arrival arrival, Message.LoadBegin begin) {
    long id = begin.lineage().load();
    if (begin.purpose().increment() != begin.lineage().isIncrement()) {
      throw new MalformedDataException("its purpose contradicts its lineage");
    }
    if (id <= (begin.purpose().increment() ? newestApplied() : visibleLoad())
        || loads.containsKey(id)) {
      return;
    }
    newestLoad = Math.max(newestLoad, id);
    Load load = new Load(arrival.page().origin(), begin, strategy);
    Optional<String> refusal = begin.purpose().increment() ? Optional.empty() : refusal(load);
    if (refusal.isPresent()) {
      troubles.raise(new Trouble(refusal.get(), latest, id + 1, Trouble.NO_POSITION));
    } else {
      dropFailedPasses(arrival.page().run(), id);
      loads.put(id, new OpenLoad(spool, arrival, load, load.rebuilds(built)));
    }
  }

  /**
   * A pass that fails at every try would fill the spool. The run's last try is kept, as a restart
   * from an older offset can take it up again.
   */
  private void dropFailedPasses(long run, long next) {
    long last =
        loads.headMap(next).values().stream()
            .filter(load -> load.isPassOf(run))
            .mapToLong(load -> load.load().id())
            .max()
            .orElse(0);
    abandonIf(load -> load.isPassOf(run) && load.load().id() < last);
  }

  private Optional<String> refusal(Load load) {
    Optional<String> owner =
        ownership.obstacle(load.id(), load.origin(), built == null ? null : built.origin());
    if (owner.isPresent()) {
      return Optional.of(complaints.notOurs(ownership.lakeTable(), owner.get()));
    }
    if (strategy == Strategy.REPLACE && load.purpose().mode() != SyncMode.SNAPSHOT) {
      return Optional.of(complaints.cannotReplace(load.purpose().mode()));
    }
    return built != null && built.strategy() != strategy && !load.rebuilds(built)
        ? Optional.of(complaints.otherStrategy(built.strategy(), strategy))
        : Optional.empty();
  }

  /**
   * The table keeps the lineage of its whole load, so that a zombie's increment cannot outdate a
   * reload. One that is lost does no harm if a later one starts from an earlier cursor.
   */
  private void endIncrement(Arrival arrival, Message.LoadEnd end) {
    long id = end.lineage().load();
    OpenLoad increment = loads.get(id);
    if (id > newestApplied() && !troubles.halted()) {
      if (visible == null || !visible.isContinuedBy(end.lineage())) {
        incrementMissed(complaints.noLoad(arrival.offset()), id);
      } else if (!visible.hasPass(end.prev())) {
        incrementMissed(complaints.gap(arrival.offset()), id);
      } else if (increment == null || !increment.end(end)) {
        incrementMissed(complaints.incompleteLoad(arrival.offset()), id);
      } else {
        loads.remove(id);
        abandonIf(earlier -> earlier.isIncrement() && earlier.load().id() < id);
        visible.pass(id);
        troubles.transactionApplied(id);
        writes.publish(increment.handOver(false), progress());
        increment.close();
      }
    }
    abandonIf(load -> load.load().id() == id);
  }

  private void incrementMissed(String message, long id) {
    troubles.raise(new Trouble(message, oldestNeeded().orElse(latest), visibleLoad() + 1, id));
  }

  /** The source is done with this load, so it is either whole or lost. */
  private void requireEnded(long id, Arrival arrival, Predicate<OpenLoad> isWhole) {
    OpenLoad load = loads.get(id);
    if (id > visibleLoad() && (load == null || !isWhole.test(load))) {
      loadFailed(id, complaints.incompleteLoad(arrival.offset()));
    }
  }

  /**
   * A load waits until it has caught up with the visible table, which a zombie may have advanced.
   */
  private void publishIfDue() {
    loads.descendingMap().values().stream()
        .filter(load -> load.ended() && !isBehindVisible(load.copy().cursor()))
        .findFirst()
        .ifPresent(this::publish);
  }

  private boolean isBehindVisible(Cursor loaded) {
    if (visible == null || troubles.halted() || loaded.lineage().isOfPasses()) {
      return false;
    }
    Cursor shown = visible.cursor();
    return shown.lineage().epoch() == loaded.lineage().epoch()
        && shown.lastTransaction() > loaded.last();
  }

  private void publish(OpenLoad load) {
    long id = load.copy().load();
    if (!load.load().rebuilds(built)) {
      // The table's rows stay, so it needs the transactions that the load does not bring.
      cutBatch();
    }
    loads.remove(id);
    abandonIf(earlier -> earlier.copy().load() < id);
    transactions.discardIf(
        unit ->
            ((Message.Changes) unit.first()).lineage().base()
                < load.copy().cursor().lineage().base());
    if (visible != null) {
      visible.close();
    }
    visible = new Copy(spool, load.copy().cursor());
    troubles.loadPublished(id);
    built = progress(load.load().origin());
    writes.publish(load.handOver(forked), built);
    forked = false;
    load.close();
  }

  /** Sends the transactions at hand, if any, to be committed. */
  public void cutBatch() {
    if (visible != null && hasBatch()) {
      writes.commit(visible.takeBacklog(), progress());
    }
  }

  public boolean hasBatch() {
    return visible != null && !visible.backlog().isEmpty();
  }

  public long batchBytes() {
    return visible == null ? 0 : visible.backlog().rawBytes();
  }

  private Progress progress() {
    return progress(requireNonNull(built).origin());
  }

  /** The numbering is the writer's to fill in, from what the lake really has. */
  private Progress progress(String origin) {
    Bookmark resume = oldestNeeded().orElse(requireNonNull(latest));
    return new Progress(
        origin,
        complaints.table(),
        requireNonNull(visible).cursor(),
        resume,
        strategy,
        Numbering.START);
  }

  /** The oldest page that waits for others, if any does. */
  public Optional<Bookmark> oldestNeeded() {
    return Stream.of(
            transactions.starts(), loads.values().stream().map(OpenLoad::begin), troubles.since())
        .flatMap(Function.identity())
        .min(Comparator.comparingLong(Bookmark::offset));
  }

  /** Takes a record that is no page. It may have been anything, so only a later load clears it. */
  public void corrupt(long offset, String fault) {
    abandonIf(load -> true);
    troubles.raise(
        new Trouble(
            complaints.corrupt(offset, fault), latest, newestLoad + 1, Trouble.NO_POSITION));
  }

  /** Hears that a load, or the table that it became, cannot be written. */
  public void loadFailed(long id, String message) {
    if (id >= visibleLoad()) {
      Bookmark since = oldestNeeded().orElse(latest);
      abandonIf(load -> load.copy().load() == id);
      troubles.raise(new Trouble(message, since, id + 1, Trouble.NO_POSITION));
    }
  }

  /** Why the table cannot go on, unless a load that will clear it has begun. */
  public Optional<String> standingTrouble() {
    return troubles.standing(
        loads.values().stream()
            .filter(load -> !load.dormant() && !load.isIncrement())
            .mapToLong(load -> load.copy().load())
            .max()
            .orElse(0));
  }

  /** Whether a load is under way that will make the table anew. */
  public boolean isRebuilding() {
    return loads.values().stream().anyMatch(load -> load.rebuilds() && !load.dormant());
  }

  /** The id of the newest load or increment that the table has. */
  private long newestApplied() {
    return visible != null && visible.cursor().lineage().isOfPasses()
        ? visible.cursor().last()
        : visibleLoad();
  }

  private long visibleLoad() {
    return visible == null ? 0 : visible.load();
  }

  private void abandonIf(Predicate<OpenLoad> useless) {
    for (OpenLoad load : loads.values().stream().filter(useless).toList()) {
      loads.remove(load.copy().load());
      load.close();
      writes.abandon(load.copy().load());
    }
  }

  @Override
  public void close() {
    abandonIf(load -> true);
    transactions.close();
    if (visible != null) {
      visible.close();
    }
  }
}
