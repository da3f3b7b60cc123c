package io.lakeferry.source.load;

import io.lakeferry.common.chunk.ChunkPlan;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.page.Message;
import io.lakeferry.common.page.Page;
import io.lakeferry.common.page.PageCodec;
import io.lakeferry.common.page.Part;
import io.lakeferry.common.page.Payload;
import io.lakeferry.common.page.PayloadCutter;
import io.lakeferry.source.offset.Offset;
import io.lakeferry.source.offset.Offsets;
import io.lakeferry.source.run.Outgoing;
import io.lakeferry.source.run.Run;
import io.lakeferry.source.run.TaskContext;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;

/** One attempt at reading a chunk into pages. */
final class ChunkAttempt {
  private final TaskContext context;
  private final ChunkedLoad load;
  private final LoadOrder order;
  private final ChunkPlan plan;
  private final int chunk;
  private final long run;
  private final long unit;
  private final Runnable delivered;

  // Starts at one for the last page, so that it cannot reach zero before that is acknowledged.
  private final AtomicInteger unacknowledged = new AtomicInteger(1);
  private int pages;
  private long rows;

  /** {@code delivered} runs, on any thread, once Kafka has every page. */
  ChunkAttempt(TaskContext context, Run run, ChunkedLoad load, int chunk, Runnable delivered) {
    this.context = context;
    this.load = load;
    this.order = load.order();
    this.plan = load.plan();
    this.chunk = chunk;
    this.run = run.id();
    this.unit = run.nextUnit();
    this.delivered = delivered;
  }

  /** Returns the number of rows. */
  long read() {
    TableId table = order.table();
    PayloadCutter cutter =
        new PayloadCutter(
            table, order.shape().schema(), context.settings().pageSize(table), this::sendFull);
    long cut = context.database().chunks().read(table, order.shape(), plan, chunk, cutter);
    Payload rest = cutter.take();
    rows += rest.count();
    send(
        new Message.ChunkRows(
            order.id(), chunk, plan.size(), new Part(unit, pages, true), rest, rows, cut),
        Offsets.ofChunk(table, order.id(), chunk, rows));
    return rows;
  }

  private void sendFull(Payload payload) {
    rows += payload.count();
    unacknowledged.incrementAndGet();
    send(
        new Message.ChunkRows(
            order.id(), chunk, plan.size(), new Part(unit, pages++, false), payload, 0, 0),
        Offsets.ofUnfinishedChunk(order.table(), chunk));
  }

  private void send(Message message, Offset offset) {
    if (load.cancelled()) {
      throw new CancellationException("The load was replaced");
    }
    byte[] page = PageCodec.encode(new Page(order.origin(), order.table(), run, message));
    context
        .outbox()
        .accept(
            new Outgoing(context.topics().pages(order.table()), page, offset, this::acknowledged));
  }

  private void acknowledged() {
    if (unacknowledged.decrementAndGet() == 0) {
      delivered.run();
    }
  }
}
