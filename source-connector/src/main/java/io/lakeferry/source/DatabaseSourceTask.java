package io.lakeferry.source;

import static java.util.Objects.requireNonNull;

import io.lakeferry.common.Version;
import io.lakeferry.common.staging.Bucket;
import io.lakeferry.source.database.Database;
import io.lakeferry.source.envelope.Dialect;
import io.lakeferry.source.envelope.Emitter;
import io.lakeferry.source.load.Share;
import io.lakeferry.source.metrics.SourceMetrics;
import io.lakeferry.source.offset.Offsets;
import io.lakeferry.source.run.Outbox;
import io.lakeferry.source.run.TaskContext;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.jspecify.annotations.Nullable;

/** A source task for any database. */
public abstract class DatabaseSourceTask extends SourceTask {
  /** The connector's note to a task of its place among the tasks, as {@code index/count}. */
  static final String PLACE = "lakeferry.task";

  // Connect collects acknowledgements between polls, so a long wait would hold offsets back.
  private static final Duration WAIT = Duration.ofMillis(50);

  private static final long IDLE_MS = 10;

  /** The longest that a chunk's query, with its snapshot and lock, waits for Kafka. */
  private static final Duration STALL = Duration.ofSeconds(30);

  private final DatabaseKind kind;
  private final Dialect dialect;
  private final Outbox outbox = new Outbox(STALL);
  private final SourceMetrics metrics = new SourceMetrics(InstantSource.system());
  private Optional<Bucket> staging = Optional.empty();
  private @Nullable Deliveries deliveries;
  private @Nullable Emitter envelopes;
  private @Nullable SourceThreads threads;

  protected DatabaseSourceTask(DatabaseKind kind, Dialect dialect) {
    this.dialect = dialect;
    this.kind = kind;
  }

  @Override
  public String version() {
    return Version.current();
  }

  @Override
  public void start(Map<String, String> taskConfig) {
    Map<String, String> config = new HashMap<>(taskConfig);
    String[] place = requireNonNull(config.remove(PLACE)).split("/", -1);
    SourceSettings settings = new SourceSettings(kind.spec().parse(config));
    Share share =
        new Share(
            Integer.parseInt(place[0]), Integer.parseInt(place[1]), settings.extractParallelism());
    Offsets offsets = new Offsets(context.offsetStorageReader()::offsets);
    Database database = kind.open().apply(settings.settings());
    metrics.publish(config.getOrDefault("name", settings.topicPrefix()), share.task(), database);
    staging = settings.staging().open();
    deliveries = new Deliveries();
    if (settings.envelopes().enabled()) {
      envelopes = new Emitter(settings, dialect, offsets, InstantSource.system());
    }
    threads =
        new SourceThreads(
            new TaskContext(
                settings, database, offsets, outbox, InstantSource.system(), staging, metrics),
            share);
  }

  @Override
  public List<SourceRecord> poll() throws InterruptedException {
    requireNonNull(threads).checkAlive();
    if (envelopes != null) {
      List<SourceRecord> records = envelopes.poll(outbox::takeOne);
      if (records.isEmpty()) {
        Thread.sleep(IDLE_MS);
      }
      return requireNonNull(deliveries).watched(records);
    }
    return outbox.take(WAIT).stream().map(requireNonNull(deliveries)::toRecord).toList();
  }

  @Override
  public void commitRecord(SourceRecord record, @Nullable RecordMetadata metadata) {
    if (envelopes != null) {
      envelopes.acknowledged(record, metadata == null);
    }
    if ((metadata != null || envelopes != null) && deliveries != null) {
      deliveries.acknowledged(record);
    }
  }

  @Override
  public void stop() {
    metrics.close();
    outbox.close();
    if (threads != null) {
      threads.close();
    }
    if (deliveries != null) {
      deliveries.close();
    }
    staging.ifPresent(Bucket::close);
  }
}
