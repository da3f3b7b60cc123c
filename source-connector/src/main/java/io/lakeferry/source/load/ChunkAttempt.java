package io.lakeferry.source.load;

import static java.util.Objects.requireNonNull;

import io.lakeferry.common.chunk.ChunkPlan;
import io.lakeferry.common.model.LogPosition;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.page.Message;
import io.lakeferry.common.page.ObjectName;
import io.lakeferry.common.page.Page;
import io.lakeferry.common.page.PageCodec;
import io.lakeferry.common.page.Payload;
import io.lakeferry.common.page.PayloadCutter;
import io.lakeferry.common.page.UnitPart;
import io.lakeferry.common.staging.StagedObject;
import io.lakeferry.common.staging.StagingBucket;
import io.lakeferry.source.column.RowProjection;
import io.lakeferry.source.database.UnavailableException;
import io.lakeferry.source.offset.SourceOffset;
import io.lakeferry.source.offset.StoredOffsets;
import io.lakeferry.source.task.OutgoingRecord;
import io.lakeferry.source.task.TaskContext;
import io.lakeferry.source.task.TaskRun;
import java.io.IOException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One attempt at reading a chunk into pages. The chunk is done once Kafka has them all. With a
 * staging bucket, the rows are gathered into large objects there, and each page refers to one.
 */
final class ChunkAttempt {
  private final TaskContext context;
  private final ChunkedLoad load;
  private final LoadSpec spec;
  private final ChunkPlan plan;
  private final int chunk;
  private final long run;
  private final long unit;
  private final long began;
  private final Runnable delivered;

  // Starts at one for the last page, so that it cannot reach zero before that is acknowledged.
  private final AtomicInteger unacknowledged = new AtomicInteger(1);
  private @Nullable OutgoingRecord newest;
  private StagedObject bundle = new StagedObject();
  private int payloads;
  private int parts;
  private long rows;

  /** {@code delivered} runs, on any thread, once Kafka has every page. */
  ChunkAttempt(TaskContext context, TaskRun run, ChunkedLoad load, int chunk, Runnable delivered) {
    this.context = context;
    this.load = load;
    this.spec = load.spec();
    this.plan = load.plan();
    this.chunk = chunk;
    this.run = run.sender();
    this.unit = run.nextUnit();
    this.began = context.clock().millis();
    this.delivered = delivered;
  }

  /** Returns the number of rows. */
  long read() {
    TableId table = spec.table();
    RowProjection projection = context.columns().projection(table, spec.shape());
    // Envelopes are made of a page at a time, and a limit on pages may end the chunk after any.
    boolean byPage = context.settings().envelopes().enabled() || spec.endsWithin(Integer.MAX_VALUE);
    try (PayloadCutter cutter =
        new PayloadCutter(
            table,
            projection.schema(),
            context.settings().pageSize(table),
            byPage ? Payload.Layout.CELLS : Payload.Layout.ROW_GROUP,
            this::sendFull,
            this::advanced)) {
      LogPosition snapshotAt =
          spec.read(context.database(), plan, chunk, projection.writingTo(cutter));
      Payload rest = cutter.take();
      count(rest);
      context.outbox().send(record(rest, true, snapshotAt));
      return rows;
    } catch (PageLimitException reached) {
      return rows;
    } catch (KafkaStalledException e) {
      // The query is over. Waiting here keeps this reader from starting another while Kafka stalls.
      context.outbox().send(requireNonNull(newest));
      throw e;
    }
  }

  private void advanced() {
    checkWanted();
    context.stalls().advanced(spec.table());
  }

  private void checkWanted() {
    if (load.cancelled()) {
      throw new CancellationException("The load was replaced");
    }
  }

  private void count(Payload payload) {
    rows += payload.count();
    load.metrics().loaded(payload.count());
    context.stalls().advanced(spec.table());
  }

  private void sendFull(Payload payload) {
    count(payload);
    // A payload with no row in it is the beginning of a large one, which has to be sent whole.
    if (spec.endsWithin(++payloads) && payload.count() > 0) {
      context.outbox().send(record(payload, true, LogPosition.ZERO));
      throw new PageLimitException();
    }
    if (context.staging().isPresent() && !load.cancelled() && bundle.hasRoomFor(payload)) {
      bundle.add(payload);
      return;
    }
    unacknowledged.incrementAndGet();
    newest = record(payload, false, LogPosition.ZERO);
    if (!context.outbox().sendUnlessStalled(newest)) {
      throw new KafkaStalledException();
    }
  }

  private OutgoingRecord record(Payload payload, boolean last, LogPosition snapshotAt) {
    checkWanted();
    TableId table = spec.table();
    UnitPart part = new UnitPart(unit, parts++, last);
    Message.ChunkRows whole =
        new Message.ChunkRows(
            spec.id(), chunk, plan.size(), part, payload, last ? rows : 0, snapshotAt);
    Message.ChunkRows message = context.staging().map(bucket -> stage(bucket, whole)).orElse(whole);
    byte[] page = PageCodec.encode(new Page(spec.origin(), table, run, message));
    SourceOffset offset =
        last
            ? StoredOffsets.ofChunk(table, spec.id(), chunk, rows)
                .with(StoredOffsets.SINCE, began)
                .with(StoredOffsets.AT, context.clock().millis())
            : StoredOffsets.ofUnfinishedChunk(table, chunk);
    return new OutgoingRecord(
        context.topics().of(table),
        page,
        offset,
        this::acknowledged,
        message.staged() == null ? 0 : message.storedBytes());
  }

  /**
   * Stores a page's rows after those that were gathered, and returns the page that stands for them
   * all once the object is durable. A page with nothing to store gets no object.
   */
  private Message.ChunkRows stage(StagingBucket bucket, Message.ChunkRows page) {
    bundle.add(page.payload());
    if (bundle.isEmpty()) {
      return page;
    }
    ObjectName name = ObjectName.unique(context.settings().topicPrefix(), context.clock().millis());
    try {
      return page.with(bundle.store(bucket, name));
    } catch (IOException e) {
      throw new UnavailableException(
          "Cannot write to staging.bucket %s: %s.".formatted(bucket, e), e);
    } finally {
      bundle = new StagedObject();
    }
  }

  private void acknowledged() {
    if (unacknowledged.decrementAndGet() == 0) {
      delivered.run();
    }
  }

  /** Ends a chunk's query because it has filled the last page that {@code yield.limit} allows. */
  private static final class PageLimitException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    PageLimitException() {
      super("The last page is sent", null, false, false);
    }
  }

  /** Ends a chunk's query because Kafka takes no pages, as when the connector is paused. */
  static final class KafkaStalledException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    KafkaStalledException() {
      super("Kafka is taking no pages");
    }
  }
}
