package io.lakeferry.source.run;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Holds a task's records, in order and up to a number of bytes, until Connect polls for them. */
public final class Outbox implements Outlet {
  private static final int MAX_BYTES = 4 << 20;
  private static final int MAX_BYTES_PER_POLL = 2 << 20;

  private final BlockingQueue<Outgoing> queue = new LinkedBlockingQueue<>();

  // Fair, so that busy chunk readers cannot starve the log.
  private final Semaphore room = new Semaphore(MAX_BYTES, true);
  private volatile boolean closed;

  private final Duration stall;

  /** After a wait this long, Kafka counts as stalled. */
  public Outbox(Duration stall) {
    this.stall = stall;
  }

  @Override
  public void send(Outgoing record) {
    offer(record, Long.MAX_VALUE);
  }

  @Override
  public boolean sendUnlessStalled(Outgoing record) {
    return offer(record, stall.toMillis());
  }

  private boolean offer(Outgoing record, long waitMs) {
    try {
      if (!room.tryAcquire(record.weight(), waitMs, TimeUnit.MILLISECONDS)) {
        return false;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The task is stopping");
    }
    if (closed) {
      room.release(record.weight());
      throw new CancellationException("The task is stopping");
    }
    return queue.add(record);
  }

  /** The records at hand, or none if none arrives in time. */
  public List<Outgoing> take(Duration wait) throws InterruptedException {
    List<Outgoing> records = new ArrayList<>();
    int bytes = 0;
    Outgoing next = queue.poll(wait.toMillis(), TimeUnit.MILLISECONDS);
    while (next != null) {
      records.add(next);
      bytes += next.weight();
      next = bytes < MAX_BYTES_PER_POLL ? queue.poll() : null;
    }
    room.release(bytes);
    return records;
  }

  /** The next record, if one is at hand. */
  public @Nullable Outgoing takeOne() {
    Outgoing next = queue.poll();
    if (next != null) {
      room.release(next.weight());
    }
    return next;
  }

  public void close() {
    closed = true;
    room.release(MAX_BYTES);
  }
}
