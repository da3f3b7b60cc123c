package io.lakeferry.source;

import io.lakeferry.common.Threads;
import io.lakeferry.common.page.Envelope;
import io.lakeferry.source.run.Outgoing;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes Connect's records, passes on Kafka's acknowledgements, and reports a send that hangs. */
final class Deliveries implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Deliveries.class);
  private static final Duration STALL = Duration.ofSeconds(20);

  private final NavigableMap<Long, Pending> pending =
      new java.util.concurrent.ConcurrentSkipListMap<>();
  private final ScheduledExecutorService watch =
      Executors.newSingleThreadScheduledExecutor(Threads.factory("deliveries"));
  private long sequence;

  private record Pending(String topic, Runnable acknowledged, Instant since) {}

  /** Connect hands this very object back when Kafka has acknowledged it. */
  private static final class NumberedRecord extends SourceRecord {
    private final long number;

    NumberedRecord(SourceRecord same, long number) {
      super(
          same.sourcePartition(),
          same.sourceOffset(),
          same.topic(),
          same.kafkaPartition(),
          same.keySchema(),
          same.key(),
          same.valueSchema(),
          same.value(),
          same.timestamp(),
          same.headers());
      this.number = number;
    }

    NumberedRecord(Outgoing record, Struct value, long number) {
      super(
          record.offset().partition(),
          record.offset().value(),
          record.topic(),
          0,
          value.schema(),
          value);
      this.number = number;
    }
  }

  // A blocked send holds the task's own thread, so only another one can speak up.
  @SuppressWarnings("FutureReturnValueIgnored")
  Deliveries() {
    watch.scheduleWithFixedDelay(
        this::reportStall, STALL.toMillis(), STALL.toMillis() / 2, TimeUnit.MILLISECONDS);
  }

  SourceRecord toRecord(Outgoing record) {
    Instant now = Instant.now();
    byte[] page = record.page();
    pending.put(++sequence, new Pending(record.topic(), record.acknowledged(), now));
    return new NumberedRecord(
        record,
        page == null ? Envelope.ofHeartbeat(now.toEpochMilli()) : Envelope.ofPage(page),
        sequence);
  }

  /** Of a batch of envelopes only the last is watched, as any that hangs holds it up. */
  List<SourceRecord> watched(List<SourceRecord> batch) {
    if (!batch.isEmpty()) {
      SourceRecord last = batch.get(batch.size() - 1);
      pending.put(++sequence, new Pending(last.topic(), () -> {}, Instant.now()));
      batch.set(batch.size() - 1, new NumberedRecord(last, sequence));
    }
    return batch;
  }

  void acknowledged(SourceRecord record) {
    Pending sent =
        record instanceof NumberedRecord numbered ? pending.remove(numbered.number) : null;
    if (sent != null) {
      sent.acknowledged.run();
    }
  }

  private void reportStall() {
    Map.Entry<Long, Pending> oldest = pending.firstEntry();
    Duration waited =
        oldest == null ? Duration.ZERO : Duration.between(oldest.getValue().since, Instant.now());
    if (oldest != null && waited.compareTo(STALL) >= 0) {
      LOG.error(
          "Kafka has not taken a record for topic {} in {} s. If that topic does not exist, create it, or set"
              + " topic.creation.default.partitions=1 and topic.creation.default.replication.factor on the source"
              + " connector. Otherwise check the brokers. Nothing is lost meanwhile.",
          oldest.getValue().topic,
          waited.toSeconds());
    }
  }

  @Override
  public void close() {
    watch.shutdownNow();
  }
}
