package io.lakeferry.sink.record;

import static java.util.Objects.requireNonNull;

import io.lakeferry.sink.lake.LogPlace;
import io.lakeferry.sink.lake.TopicProgress.Mark;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Puts the events of a topic's partitions into one order, without those that Debezium sent twice.
 *
 * <p>A key change is a delete in one partition and a create in another. The half that comes first
 * holds up its partition until the other has come, and then both go on as one change. So a commit
 * has both or neither, and the create finds the old row exactly as it was. Partitions cannot wait
 * for each other, since each is in the order of the one log.
 */
final class Lanes {
  /** How long a half waits for one that retention or compaction may have removed. */
  static final long PATIENCE_MS = 300_000;

  private final Map<Integer, Lane> lanes = new TreeMap<>();
  private final Map<Integer, Mark> settled;
  private final Output output;
  private final InstantSource clock;
  private long hopefulAt;
  private boolean halted;

  /** Takes the events in order. */
  interface Output {
    /**
     * Returns false if the table cannot get past the event.
     *
     * @param movedFrom the delete that belongs to this create
     */
    boolean take(Event event, @Nullable Event movedFrom);
  }

  private static final class Lane {
    final int partition;
    final Deque<Event> queue = new ArrayDeque<>();
    @Nullable Event held;
    long heldAt;
    boolean afterDelete;
    long offset;
    long timestamp;
    LogPlace reached;
    LogPlace reachedBeforeHeld = LogPlace.UNKNOWN;

    Lane(int partition, LogPlace reached) {
      this.partition = partition;
      this.reached = reached;
    }

    boolean repeats(Event next) {
      if (next.content() instanceof Event.Tombstone) {
        return afterDelete;
      }
      // The rows of a COPY share a position, and no others do.
      boolean alone =
          next.move() != null
              || next.deletes()
              || (next.content() instanceof Event.Put put && put.update());
      boolean same =
          alone
              && next.place().isKnown()
              && next.place().equals(reached)
              && (held == null || !held.isOtherHalfOf(next));
      return same || next.place().isCoveredBy(reached);
    }
  }

  Lanes(
      Collection<Integer> partitions,
      Map<Integer, Mark> stored,
      Output output,
      InstantSource clock) {
    this.settled = new HashMap<>(stored);
    this.output = output;
    this.clock = clock;
    for (int partition : partitions) {
      Mark mark = stored.get(partition);
      lanes.put(partition, new Lane(partition, mark == null ? LogPlace.UNKNOWN : mark.reached()));
    }
  }

  /** Shows the last record that the table already has of a partition. */
  void resumeAfter(int partition, Event last) {
    lane(partition).afterDelete = last.deletes();
  }

  void add(int partition, Event event) {
    Lane lane = lane(partition);
    lane.queue.add(event);
    Lane oldest = oldestHolder();
    if (oldest != null && event.place().isBefore(requireNonNull(oldest.held).place())) {
      keepWaiting();
    }
    drain();
  }

  /** The other half may still be on its way, as the topic is not read up to there. */
  void keepWaiting() {
    hopefulAt = clock.millis();
  }

  /** Passes on all that need not wait, or has waited long enough. */
  void drain() {
    boolean moved = true;
    while (moved && !halted) {
      moved = false;
      for (Lane lane : lanes.values()) {
        while (!halted && !lane.queue.isEmpty() && step(lane)) {
          moved = true;
        }
      }
      moved = moved || (!halted && releaseOrphan());
    }
  }

  private boolean step(Lane lane) {
    Event next = lane.queue.element();
    Event held = lane.held;
    boolean repeat = lane.repeats(next);
    if (!repeat && held != null && !held.isOtherHalfOf(next)) {
      return false;
    }
    lane.queue.remove();
    lane.afterDelete = next.deletes();
    lane.offset = next.record().originalKafkaOffset();
    lane.timestamp = Event.timestampOf(next.record());
    if (repeat) {
      if (held == null) {
        settle(lane);
      }
      return true;
    }
    LogPlace before = lane.reached;
    lane.reached = next.place().isKnown() ? next.place() : before;
    if (next.move() == null) {
      pass(next, null, lane, lane);
      return true;
    }
    for (Lane other : lanes.values()) {
      Event half = other.held;
      if (half != null && half.isOtherHalfOf(next)) {
        pass(half.deletes() ? next : half, half.deletes() ? half : next, lane, other);
        return true;
      }
    }
    lane.held = next;
    lane.heldAt = clock.millis();
    lane.reachedBeforeHeld = before;
    return true;
  }

  private void pass(Event event, @Nullable Event movedFrom, Lane lane, Lane other) {
    halted = !output.take(event, movedFrom);
    if (!halted) {
      settle(lane);
      settle(other);
    }
  }

  private void settle(Lane lane) {
    lane.held = null;
    settled.put(lane.partition, new Mark(lane.offset, lane.timestamp, lane.reached));
  }

  private boolean releaseOrphan() {
    Lane lane = oldestHolder();
    if (lane == null) {
      return false;
    }
    Event half = requireNonNull(lane.held);
    boolean passed =
        lanes.values().stream()
            .allMatch(
                other ->
                    other.partition == lane.partition
                        ? !half.deletes() || !lane.queue.isEmpty()
                        : half.place().isBefore(other.reached));
    if (!passed && clock.millis() - Math.max(lane.heldAt, hopefulAt) < PATIENCE_MS) {
      return false;
    }
    // If the other half does come, it must not count as a repeat.
    lane.reached = lane.reachedBeforeHeld;
    pass(half, null, lane, lane);
    return true;
  }

  private @Nullable Lane oldestHolder() {
    Lane oldest = null;
    for (Lane lane : lanes.values()) {
      if (lane.held != null && (oldest == null || lane.reached.isBefore(oldest.reached))) {
        oldest = lane;
      }
    }
    return oldest;
  }

  /** Such a partition is paused, so that no more than one poll's records wait. */
  boolean isHeldUp(int partition) {
    return !lane(partition).queue.isEmpty();
  }

  /** Each partition's last record that has been passed on. */
  Map<Integer, Mark> settled() {
    return settled;
  }

  private Lane lane(int partition) {
    return requireNonNull(lanes.get(partition));
  }
}
