package io.lakeferry.sink.record;

import static java.util.Objects.requireNonNull;

import io.lakeferry.common.TableException;
import io.lakeferry.common.model.Change;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.page.PageValues;
import io.lakeferry.sink.input.InputSession;
import io.lakeferry.sink.input.SinkContext;
import io.lakeferry.sink.input.StopReason;
import io.lakeferry.sink.lake.LakeName;
import io.lakeferry.sink.lake.Progress;
import io.lakeferry.sink.lake.RecordProgress;
import io.lakeferry.sink.lake.Strategy;
import io.lakeferry.sink.lake.TableState;
import io.lakeferry.sink.lake.TopicProgress;
import io.lakeferry.sink.lake.TopicProgress.PartitionMark;
import io.lakeferry.sink.lake.TopicProgress.Reading;
import io.lakeferry.sink.metrics.SinkPhase;
import io.lakeferry.sink.metrics.SinkTableMetrics;
import io.lakeferry.sink.settings.SinkSettings;
import io.lakeferry.sink.write.SpooledChanges;
import io.lakeferry.sink.write.TableWriter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * Turns a topic's records into batches of changes, from the offsets that the lake's progress names.
 * Each record is read into an event, put in order among the other partitions' events, and fitted to
 * the table's columns.
 */
final class RecordSession implements InputSession, PartitionEventMerger.Output {
  /** Records that change no row are stored this late, or their expiry would look like a loss. */
  static final long OFFSETS_COMMIT_DELAY_MS = 300_000;

  /** A snapshot that replaces the rows is taken to have ended once it pauses for this long. */
  private static final long SNAPSHOT_PAUSE_MS = 5000;

  private final SinkContext context;
  private final RecordTopic name;
  private final RecordErrors errors;
  private final SinkTableMetrics metrics;
  private final TableWriter writer;
  private final Strategy strategy;
  private final Optional<ErrantRecordReporter> deadLetters;
  private final Optional<String> obstacle;
  private final ReaderSettings reads;
  private final RecordReader reader;
  private final RecordColumns columns;
  private final PartitionEventMerger merger;
  private final GapChecks gaps;
  private final boolean hasAllPartitions;
  private final ResumeOffsets resumption;

  /** For each commit that is under way, when its oldest change was made. */
  private final Deque<Long> committingSince = new ArrayDeque<>();

  private SpooledChanges batch;

  /** When the first record since the last cut was read. */
  private @Nullable Long unsavedSince;

  /** When the last row was read of a snapshot that replaces the table's rows in this batch. */
  private @Nullable Long replacingAt;

  private boolean refused;
  private @Nullable StopReason stopReason;

  RecordSession(
      SinkContext context,
      RecordTopic name,
      TopicBounds bounds,
      TableState found,
      TableWriter writer,
      SinkTableMetrics metrics) {
    SinkSettings settings = context.settings();
    Set<Integer> own = bounds.partitions();
    this.metrics = metrics;
    this.context = context;
    this.name = name;
    this.errors = new RecordErrors(name);
    this.writer = writer;
    this.strategy = settings.strategy(name.table());
    this.deadLetters =
        settings.hasDeadLetterQueue() ? context.consumer().deadLetters() : Optional.empty();
    this.obstacle = obstacleIn(found);
    Optional<RecordProgress> stored = name.progressIn(found);
    Optional<TopicProgress> records = stored.map(RecordProgress::topic);
    this.reads = ReaderSettings.of(settings, name.table(), own.size() == 1);
    TableSchema schema = records.map(TopicProgress::schema).orElse(null);
    Set<String> largeColumns = records.map(TopicProgress::largeColumns).orElse(Set.of());
    this.reader = new RecordReader(reads, schema, largeColumns, context.clock());
    this.columns = new RecordColumns(schema, records.filter(TopicProgress::schemaless).isPresent());
    Reading reading = name.readingIn(found);
    this.resumption =
        new ResumeOffsets(reading, records.map(TopicProgress::openUpdates).orElse(Map.of()));
    this.merger = new PartitionEventMerger(context, name, bounds, reading, this);
    this.gaps = new GapChecks(context, name, bounds, reading, deadLetters.isPresent());
    this.batch = newBatch(stored.map(RecordProgress::changes).orElse(0L));
    // A task is not told how many partitions a topic has. But if tasks share them, all but one lack
    // the first. A rebalance that hands them over in several steps may yet bring the rest.
    this.hasAllPartitions =
        own.stream().allMatch(partition -> partition < own.size())
            && own.containsAll(reading.partitions().keySet());
    if (!hasAllPartitions) {
      stopReason = new StopReason(errors.spread(own), true);
    }
    for (int partition : own) {
      long first = resumption.firstOffset(partition);
      context.consumer().seek(new TopicPartition(name.topic(), partition), first);
    }
  }

  /**
   * Why no row may be written. A mirror is never taken over, or two topics with one lake name would
   * replace each other for ever.
   */
  private Optional<String> obstacleIn(TableState found) {
    LakeName lakeName = context.settings().lakeName(name.prefix(), name.table());
    if (!context.consumer().brokers().hasAddress()) {
      return Optional.of(errors.unknownBrokers());
    }
    if (strategy == Strategy.REPLACE) {
      return Optional.of(errors.cannotReplace());
    }
    if (found instanceof TableState.Mirrored lake) {
      Progress progress = lake.progress();
      if (name.progressIn(found).isEmpty()) {
        return Optional.of(errors.otherMirror(lakeName, progress));
      }
      return progress.strategy() == strategy
          ? Optional.empty()
          : Optional.of(errors.otherStrategy(progress.strategy(), strategy));
    }
    return found instanceof TableState.Foreign && !context.settings().takeover(name.table())
        ? Optional.of(errors.foreign(lakeName))
        : Optional.empty();
  }

  private SpooledChanges newBatch(long countBefore) {
    return new SpooledChanges(
        context.spool(), countBefore, columns.schema(), reads.accepts(Ambiguity.NULLS));
  }

  @Override
  public void accept(SinkRecord record) {
    if (stopReason != null) {
      return;
    }
    if (PageValues.isPage(record.value())) {
      stop(errors.page(record));
      return;
    }
    int partition = record.originalKafkaPartition();
    RecordEvent event = reader.read(record);
    switch (resumption.see(record)) {
      case STORED -> {}
      case LAST_STORED -> merger.resumeAfter(partition, event);
      case OF_ANOTHER_TOPIC -> stop(errors.otherTopic(partition));
      case NEW -> {
        gaps.see(partition, record.originalKafkaOffset());
        merger.add(partition, event);
        unsavedSince = unsavedSince == null ? Long.valueOf(context.clock().millis()) : unsavedSince;
      }
    }
  }

  @Override
  public void stop(String reason) {
    stopReason = new StopReason(reason, false);
  }

  @Override
  public boolean take(RecordEvent event, @Nullable RecordEvent movedFrom, boolean replaces) {
    if (event.content() instanceof RecordEvent.Nothing) {
      return true;
    }
    if (obstacle.isPresent()) {
      stop(obstacle.get());
      return false;
    }
    try {
      Change change = changeOf(event, movedFrom);
      noteReplacement(event, replaces);
      if (change != null) {
        batch.add(requireNonNull(columns.schema()), change, event.changedAtMs());
        metrics.changed(1);
      }
      return true;
    } catch (BadRecordException fault) {
      if (!reject(event.record(), fault)) {
        return false;
      }
      noteReplacement(event, replaces);
      // The old key is gone, whatever is wrong with the new row.
      return movedFrom == null || take(movedFrom, null, false);
    }
  }

  private void noteReplacement(RecordEvent event, boolean replaces) {
    TableSchema schema = columns.schema();
    if (replaces && schema != null) {
      batch.add(schema, new Change.Truncate(), event.changedAtMs());
    }
    if (replaces
        || (replacingAt != null
            && "r".equals(new RecordFields(event.record().value()).get("op")))) {
      replacingAt = context.clock().millis();
    }
  }

  private @Nullable Change changeOf(RecordEvent event, @Nullable RecordEvent movedFrom) {
    RecordEvent.Content content = event.content();
    if (content instanceof RecordEvent.Bad bad) {
      throw bad.fault();
    }
    if (content instanceof RecordEvent.Put put) {
      requireOrder(put.key().isEmpty() && put.update(), "an update without a key");
      return columns.put(
          put,
          movedFrom != null && movedFrom.content() instanceof RecordEvent.Delete old
              ? old.before()
              : put.before());
    }
    if (content instanceof RecordEvent.Delete delete) {
      requireOrder(delete.key().isEmpty(), "a delete without a key");
      return columns.delete(delete);
    }
    requireOrder(content instanceof RecordEvent.Truncate, "a truncate");
    TableSchema schema = columns.schema();
    if (schema == null) {
      return null;
    }
    return content instanceof RecordEvent.Truncate
        ? new Change.Truncate()
        : columns.delete(reader.tombstone(event.record(), schema));
  }

  /** Only its key ties a record to the partition of the rows that it is about. */
  private void requireOrder(boolean needed, String what) {
    if (needed && reads.needsOrder()) {
      throw new BadRecordException(
          "it is %s, which has no order among the other partitions' records (give the topic one partition)"
              .formatted(what));
    }
  }

  private boolean reject(SinkRecord record, BadRecordException fault) {
    if (deadLetters.isEmpty() || fault.remedy().isPresent()) {
      stop(errors.badRecord(record, fault));
      return false;
    }
    batch.await(deadLetters.get().report(record, errors.deadLetter(record, fault)));
    return true;
  }

  @Override
  public void refused(TableWriter.Failure failure) {
    refused = true;
    stop(errors.ofLake(String.valueOf(failure.cause().getMessage())));
  }

  @Override
  public Optional<Throwable> tick() {
    if (!hasAllPartitions) {
      return Optional.empty();
    }
    Optional<Throwable> gap = gaps.tick();
    if (gap.isPresent()) {
      if (!(gap.get() instanceof TableException)) {
        return gap;
      }
      refused = true;
      stop(String.valueOf(gap.get().getMessage()));
    }
    if (writer.isCongested()) {
      merger.keepWaiting();
      reader.missingDocuments().keepWaiting();
    } else if (stopReason == null) {
      merger.drain();
      reader.missingDocuments().overdue().ifPresent(fault -> stop(errors.ofTopic(fault)));
    }
    merger.limitWaiting();
    if (stopReason != null) {
      cutBatch();
    }
    return Optional.empty();
  }

  /** Readers had better see the old rows than a part of the snapshot that replaces them. */
  @Override
  public boolean isBatchReady() {
    return replacingAt == null || context.clock().millis() - replacingAt >= SNAPSHOT_PAUSE_MS;
  }

  @Override
  public long batchBytes() {
    return batch.bytes();
  }

  private boolean areOffsetsDue() {
    return stopReason == null
        && !batch.createsTable()
        && unsavedSince != null
        && context.clock().millis() - unsavedSince >= OFFSETS_COMMIT_DELAY_MS;
  }

  @Override
  public boolean cutBatch() {
    if (refused
        || (batch.isEmpty() && !areOffsetsDue())
        || reader.missingDocuments().holdBackCommits()) {
      return false;
    }
    unsavedSince = null;
    replacingAt = null;
    SpooledChanges full = batch;
    full.flush();
    full.requireFirst(gaps.beforeCommit());
    long count = full.countAfter();
    batch = newBatch(count);
    committingSince.add(Objects.requireNonNullElse(full.oldestChange(), context.clock().millis()));

    Map<Integer, Long> openUpdates = new HashMap<>(reader.missingDocuments().openUpdates());
    openUpdates.putAll(resumption.openUpdates());
    TopicProgress topic =
        new TopicProgress(
            full.schema(),
            columns.isSchemaless(),
            reader.largeColumns(),
            openUpdates,
            merger.settled());
    writer.commit(full, new RecordProgress(name.origin(), name.table(), strategy, count, topic));
    return true;
  }

  @Override
  public boolean holdsUp(int partition) {
    return stopReason != null || merger.isHeldUp(partition);
  }

  @Override
  public boolean ownsLakeTable() {
    return hasAllPartitions && obstacle.isEmpty();
  }

  /** A topic without rows, such as one of Debezium's schema changes, is no table. */
  @Override
  public Optional<SinkPhase> phase() {
    return columns.schema() == null ? Optional.empty() : Optional.of(SinkPhase.STREAMING);
  }

  @Override
  public @Nullable Long waitingSince() {
    while (!refused && committingSince.size() > writer.commits()) {
      committingSince.remove();
    }
    return committingSince.isEmpty() ? batch.oldestChange() : committingSince.element();
  }

  @Override
  public Optional<StopReason> stopReason() {
    return Optional.ofNullable(stopReason);
  }

  @Override
  public OptionalLong settledOffset(int partition) {
    boolean idle = batch.isEmpty() && writer.commits() == 0 && !refused;
    PartitionMark mark =
        idle
            ? merger.settled(partition)
            : name.readingIn(writer.committed()).partitions().get(partition);
    return mark == null ? OptionalLong.empty() : OptionalLong.of(mark.offset() + 1);
  }

  @Override
  public void close() {
    merger.close();
    batch.close();
  }
}
