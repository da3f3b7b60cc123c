package io.lakeferry.source.table;

import io.lakeferry.common.TableException;
import io.lakeferry.common.chunk.ChunkPlan;
import io.lakeferry.common.model.LogPosition;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.page.Lineage;
import io.lakeferry.common.page.LoadInfo;
import io.lakeferry.common.page.Message;
import io.lakeferry.common.page.SyncMode;
import io.lakeferry.source.database.ShapeChangedException;
import io.lakeferry.source.load.ChunkedLoad;
import io.lakeferry.source.load.LoadSpec;
import io.lakeferry.source.offset.TableBaseline;
import io.lakeferry.source.offset.TableOffset;
import io.lakeferry.source.offset.TableOffset.Phase;
import io.lakeferry.source.table.LifecycleState.Loaded;
import io.lakeferry.source.table.LifecycleState.Loading;
import io.lakeferry.source.table.LifecycleState.SetAside;
import io.lakeferry.source.table.LifecycleState.Waiting;
import io.lakeferry.source.task.IntervalTimer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves one table through its {@link LifecycleState}s, and tells the sink of each move. It is the
 * same in every sync mode, since a pass is just a load that no changes follow. What differs is left
 * to a {@link SyncStrategy}.
 */
public final class TableLifecycle<S extends SyncStrategy> {
  private static final Logger LOG = LoggerFactory.getLogger(TableLifecycle.class);
  private static final long REMINDER_MS = Duration.ofMinutes(10).toMillis();

  private final LeaderContext leader;
  private final TableId id;
  private final BaselineKeeper baselines;
  private final IntervalTimer reminder;
  private final S strategy;
  private LifecycleState state = new Loaded();
  private Lineage lineage;
  private LogPosition prev;
  private boolean flowing;
  private long refreshed;

  TableLifecycle(
      LeaderContext leader,
      TableOffset stored,
      @Nullable TableBaseline baseline,
      Function<TableLifecycle<S>, S> strategies) {
    this.leader = leader;
    this.id = stored.id();
    this.baselines = new BaselineKeeper(leader.context(), leader.output().run(), id, baseline);
    this.reminder = new IntervalTimer(leader.context().clock(), REMINDER_MS);
    this.lineage = new Lineage(leader.output().epoch(), stored.base(), stored.load());
    this.prev = stored.prev();
    this.flowing = stored.flowing();
    this.refreshed = stored.refreshed();
    this.strategy = strategies.apply(this);
  }

  public LeaderContext leader() {
    return leader;
  }

  public TableId id() {
    return id;
  }

  public BaselineKeeper baselines() {
    return baselines;
  }

  public LifecycleState state() {
    return state;
  }

  S strategy() {
    return strategy;
  }

  public Lineage lineage() {
    return lineage;
  }

  /** How far the table is. A pass has no place in a log, so its position is its own id. */
  public LogPosition position() {
    return lineage.isOfPasses() ? LogPosition.of(lineage.load()) : leader.position();
  }

  /** The position of the last transaction or pass that was sent. */
  public LogPosition prev() {
    return prev;
  }

  public void setPrev(LogPosition sent) {
    prev = sent;
  }

  /** Whether the sink has been sent an unbroken history, which later pages may continue. */
  public boolean flowing() {
    return flowing;
  }

  public void setFlowing(boolean unbroken) {
    flowing = unbroken;
  }

  /** The table's part of the stream's offset, with the id of the baseline that it is to name. */
  TableOffset offset(long baseline) {
    return new TableOffset(
        id,
        state.phase(),
        flowing,
        strategy.asked(),
        lineage.base(),
        lineage.load(),
        prev,
        baseline,
        refreshed,
        strategy.passOffset(),
        0);
  }

  /** Takes the next step, if one is due. Where a log is followed, only between transactions. */
  void advance(boolean mayBeginLoad) {
    if (state instanceof SetAside aside && baselines.exists()) {
      leader.delivery().checkSetAside(id, aside.reason(), aside.since());
    }
    try {
      strategy.check();
      if (state instanceof Waiting waiting) {
        waiting.preparation().advance(mayBeginLoad);
      } else if (state instanceof Loading loading) {
        advance(loading);
      }
      if (state instanceof Loaded || state instanceof SetAside) {
        strategy.advanceAtRest();
        remindIfDue();
      }
    } catch (TableException | ShapeChangedException e) {
      fail(e);
    }
  }

  private void advance(Loading loading) {
    Optional<RuntimeException> failure = loading.chunks().failure();
    if (failure.isPresent()) {
      throw failure.get();
    }
    // The completion's last look at the catalog may have ended the load in another way.
    if (loading.completion().mayEnd() && state instanceof Loading) {
      send(new Message.LoadEnd(lineage, position(), prev, loading.chunks().plan().size()));
      enter(new Loaded());
      strategy.loadEnded();
    }
  }

  /**
   * Says where the table is, so that a sink notices lost last pages. After a restart all tables are
   * due at once, which must not crowd out the changes.
   */
  private void remindIfDue() {
    if (strategy.needsReminders()
        && leader.context().outbox().admitsIdleTopic()
        && reminder.elapsed()) {
      if (state instanceof SetAside aside) {
        send(new Message.SetAside(nextId(), aside.reason()));
      } else {
        checkpoint(null);
      }
    }
  }

  /** Gives up any load that is under way, and prepares a new one. */
  public void awaitLoad(SyncStrategy.Preparation preparation, Phase shown) {
    enter(new Waiting(preparation, shown));
  }

  /**
   * Begins a load of the current baseline's shape. If the table is flowing, the load continues its
   * history, and otherwise it starts a new one.
   *
   * @param refresh whether the load answers a new value of {@code full.refresh}
   * @param cursor the sent column that holds the cursor of {@code cursor} mode, if there is one
   */
  public void beginLoad(boolean refresh, @Nullable String cursor) {
    strategy.flush();
    long load = nextId();
    lineage = new Lineage(leader.output().epoch(), flowing ? lineage.base() : load, load);
    prev = flowing ? prev : position();
    refreshed = refresh ? load : refreshed;
    SyncMode mode = leader.context().settings().passes().mode();
    LoadInfo info = new LoadInfo(mode, leader.now(), refreshed, cursor);
    send(new Message.LoadBegin(lineage, position(), prev, baselines.projection().schema(), info));
    // Its chunks take another way to the topic, and must not overtake it.
    leader.output().release();
    ChunkedLoad chunks = leader.scheduler().begin(spec().orElseThrow());
    enter(new Loading(chunks, strategy.completion(chunks, false)));
  }

  /** Goes on with the load of an earlier run. Returns false if that began under other settings. */
  public boolean resumeLoad(ChunkPlan plan) {
    Optional<ChunkedLoad> joined = spec().map(spec -> leader.scheduler().join(spec, plan));
    joined.ifPresent(chunks -> enter(new Loading(chunks, strategy.completion(chunks, true))));
    return joined.isPresent();
  }

  private Optional<LoadSpec> spec() {
    TableBaseline baseline = baselines.current();
    return LoadSpec.of(
        leader.context().settings(), leader.output().origin(), offset(baseline.id()), baseline);
  }

  /**
   * From here on the table's pages are for no load. They lack the rows read back that a load needs,
   * and a replaced task may yet end the load that this run has given up.
   */
  public void leaveLoad() {
    lineage = new Lineage(lineage.epoch(), lineage.base(), 0);
  }

  /** Tells the sink where the table is, and its schema if that has evolved. */
  public void checkpoint(@Nullable TableSchema evolved) {
    send(new Message.Checkpoint(lineage, position(), prev, evolved));
  }

  /** Tells the sink of dropped columns, once no later row can have them. */
  public void announceDrops(List<String> columns) {
    send(new Message.Checkpoint(lineage, position(), prev, null, columns));
    baselines.announced(columns);
  }

  /** Acts on a {@link TableException} or a {@link ShapeChangedException}. */
  public void fail(RuntimeException failure) {
    String reason = String.valueOf(failure.getMessage());
    if (failure instanceof TableException) {
      LOG.error("Table {} is set aside while the others go on. {}", id, reason);
      enter(new SetAside(reason, leader.now()));
      leader.context().stalls().setAside(id, reason);
      strategy.settingAside();
      send(new Message.SetAside(nextId(), reason));
    } else {
      strategy.restart(reason);
    }
  }

  void retire() {
    LOG.warn("Table {} was dropped or is no longer selected. Its lake table stays as it is.", id);
    leaveState();
    send(new Message.Retired(nextId()));
    baselines().deleteAll();
  }

  private void enter(LifecycleState next) {
    leaveState();
    state = next;
    reminder.restart();
  }

  private void leaveState() {
    if (state instanceof Loading loading) {
      loading.chunks().cancel();
    } else if (state instanceof Waiting waiting) {
      waiting.preparation().close();
    }
  }

  private long nextId() {
    return leader.output().run().nextId();
  }

  private void send(Message message) {
    strategy.flush();
    leader.output().send(id, message);
  }
}
