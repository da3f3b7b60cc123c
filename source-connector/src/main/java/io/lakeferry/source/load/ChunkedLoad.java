package io.lakeferry.source.load;

import static java.util.Objects.requireNonNull;

import io.lakeferry.common.TableException;
import io.lakeferry.common.chunk.ChunkPlan;
import io.lakeferry.source.database.ShapeChangedException;
import io.lakeferry.source.metrics.SourceTableMetrics;
import io.lakeferry.source.offset.ChunkId;
import io.lakeferry.source.offset.StreamOffset;
import io.lakeferry.source.run.Retry;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How far one task knows a load to be. Only the task's own thread changes it. */
public final class ChunkedLoad {
  private final LoadOrder order;
  private final Share share;
  private final Retry retry;
  private final SourceTableMetrics metrics;
  private final @Nullable Turn turn;
  private final Deque<Integer> queue = new ArrayDeque<>();
  private final Set<Integer> unfinished = new TreeSet<>();
  private @Nullable ChunkPlan plan;
  private @Nullable RuntimeException failure;
  private volatile boolean cancelled;

  ChunkedLoad(
      LoadOrder order, Share share, Retry retry, SourceTableMetrics metrics, @Nullable Turn turn) {
    this.turn = turn;
    this.order = order;
    this.share = share;
    this.retry = retry;
    this.metrics = metrics;
    metrics.loadBegan();
  }

  public LoadOrder order() {
    return order;
  }

  /** Whether Kafka has every chunk. */
  public boolean done() {
    return plan != null && unfinished.isEmpty() && (turn == null || turn.over());
  }

  /** Whether some task may yet send rows of it that a change must not overtake. */
  public boolean holdsLog() {
    return turn != null && !cancelled && !done();
  }

  boolean mayRead() {
    return !queue.isEmpty() && retry.mayTry() && (turn == null || turn.begun());
  }

  void noteStored(StreamOffset stored) {
    if (turn != null && plan != null && stored.isLoading(order.id())) {
      turn.loadStored();
    }
  }

  /** A chunk has ended in a fault, which counts once the other chunks have ended too. */
  void chunkFailed(RuntimeException cause) {
    failure = cause;
  }

  public ChunkPlan plan() {
    return requireNonNull(plan, "not planned yet");
  }

  /** A {@link TableException} or a {@link ShapeChangedException}, if one ended the load. */
  public Optional<RuntimeException> failure() {
    return holdsLog() ? Optional.empty() : Optional.ofNullable(failure);
  }

  /** Stops its reads at their next page. */
  public void cancel() {
    cancelled = true;
  }

  boolean cancelled() {
    return cancelled;
  }

  Retry retry() {
    return retry;
  }

  /**
   * The leader ends with the other tasks' chunks, from the back, so that it meets them once. With
   * envelopes it waits for those instead, if the others can know of them.
   */
  void planned(ChunkPlan chunks, boolean shared) {
    plan = chunks;
    List<Integer> all = IntStream.range(0, chunks.size()).boxed().toList();
    all.stream().filter(share::owns).forEach(queue::add);
    if (share.leads() && turn != null && shared) {
      unfinished.addAll(all);
    } else if (share.leads()) {
      all.stream()
          .filter(chunk -> !share.owns(chunk))
          .sorted(Comparator.reverseOrder())
          .forEach(queue::add);
    }
    unfinished.addAll(queue);
    noteProgress();
  }

  SourceTableMetrics metrics() {
    return metrics;
  }

  private void noteProgress() {
    if (turn != null && unfinished.isEmpty()) {
      turn.chunksStored();
    }
    if (!cancelled) {
      metrics.loadIsAt(plan().size() - (long) unfinished.size(), plan().size());
    }
  }

  int queued() {
    return queue.size();
  }

  Stream<ChunkId> unfinished() {
    return unfinished.stream().map(chunk -> new ChunkId(order.table(), order.id(), chunk));
  }

  int takeChunk() {
    return queue.remove();
  }

  void putBack(int chunk) {
    if (unfinished.contains(chunk)) {
      queue.addFirst(chunk);
    }
  }

  void finished(Integer chunk) {
    unfinished.remove(chunk);
    queue.remove(chunk);
    noteProgress();
  }

  void failed(RuntimeException cause) {
    if (cancelled || cause instanceof StalledException) {
      return;
    }
    if (cause instanceof TableException || cause instanceof ShapeChangedException) {
      failure = cause;
      cancel();
    } else {
      retry.failed(cause);
    }
  }
}
