package io.lakeferry.it.passes;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.common.config.ConfigProblem;
import io.lakeferry.common.page.Message;
import io.lakeferry.common.page.Page;
import io.lakeferry.common.page.PageCodec;
import io.lakeferry.common.page.PayloadJoiner;
import io.lakeferry.common.row.BatchObjects;
import io.lakeferry.source.DatabaseKind;
import io.lakeferry.source.SourceLoop;
import io.lakeferry.source.database.Database;
import io.lakeferry.source.delivery.PageDelivery;
import io.lakeferry.source.load.ChunkAssignment;
import io.lakeferry.source.offset.StoredOffsets;
import io.lakeferry.source.settings.SourceSettings;
import io.lakeferry.source.task.OutgoingRecord;
import io.lakeferry.source.task.TaskContext;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A source's tasks on a real database, moved step by step, with Kafka and the clock in memory. */
final class PassRig implements AutoCloseable {
  private static final int MAX_STEPS = 500;

  private final DatabaseKind kind;
  private final Map<String, String> config;
  private final Map<Map<String, Object>, Map<String, Object>> offsets = new HashMap<>();
  private final List<Page> pages = new ArrayList<>();
  private final List<SourceLoop> tasks = new ArrayList<>();
  private Instant now = Instant.parse("2030-01-01T00:00:00Z");
  private Database database;
  private int seen;

  /** A pass that has ended, with the first column of its rows. */
  record Pass(Message.LoadBegin begin, List<Page> chunkPages, List<Long> ids, int chunks) {
    boolean increment() {
      return begin.lineage().isIncrement();
    }
  }

  PassRig(DatabaseKind kind, Map<String, String> config) {
    this.kind = kind;
    this.config = new HashMap<>(config);
  }

  /** Changes a setting for the next start, or removes it if null. */
  PassRig set(String name, Object value) {
    config.compute(name, (key, old) -> Objects.toString(value, null));
    return this;
  }

  String problems() {
    try (Database checked = kind.open().apply(kind.spec().parse(config))) {
      return checked.validate().stream()
          .map(ConfigProblem::toString)
          .collect(Collectors.joining(" "));
    }
  }

  PassRig start() {
    return start(1);
  }

  /** Starts so many tasks of one reader each, in place of any that run. */
  PassRig start(int count) {
    close();
    now = now.plusSeconds(1);
    SourceSettings settings = new SourceSettings(kind.spec().parse(config));
    database = kind.open().apply(settings.settings());
    for (int task = 0; task < count; task++) {
      TaskContext context =
          new TaskContext(
              settings, database, new StoredOffsets(any -> offsets), this::accept, () -> now);
      tasks.add(
          new SourceLoop(
              context,
              new PageDelivery(context),
              new ChunkAssignment(task, count, count),
              Runnable::run,
              Runnable::run));
    }
    return this;
  }

  private void accept(OutgoingRecord record) {
    if (record.page() != null) {
      pages.add(PageCodec.decode(record.page()));
    }
    if (record.offset().value() != null) {
      offsets.put(record.offset().partition(), record.offset().value());
    }
    record.acknowledged().run();
  }

  private void step() {
    now = now.plusMillis(200);
    tasks.forEach(SourceLoop::step);
  }

  /** Runs until a message of this kind is sent that no earlier call has passed. */
  <T extends Message> T until(Class<T> wanted) {
    for (int steps = 0; steps < MAX_STEPS; steps++) {
      while (seen < pages.size()) {
        Message message = pages.get(seen++).message();
        if (wanted.isInstance(message)) {
          return wanted.cast(message);
        }
        assertThat(message).isNotInstanceOf(Message.SetAside.class);
      }
      step();
    }
    throw new AssertionError("No " + wanted.getSimpleName() + " was sent");
  }

  /** Runs to the end of the next pass. The default interval passes on the way. */
  Pass pass() {
    Message.LoadEnd end = until(Message.LoadEnd.class);
    step();
    long load = end.lineage().load();
    Message.LoadBegin begin =
        messages(Message.LoadBegin.class).stream()
            .filter(found -> found.lineage().load() == load)
            .findFirst()
            .orElseThrow();
    List<Page> own =
        pages.stream()
            .filter(page -> page.message() instanceof Message.ChunkRows rows && rows.load() == load)
            .toList();
    return new Pass(begin, own, ids(own), end.chunks());
  }

  /** A chunk that two tasks have read counts once. */
  private static List<Long> ids(List<Page> chunkPages) {
    Map<Integer, Long> readers = new HashMap<>();
    List<Long> ids = new ArrayList<>();
    PayloadJoiner joiner = new PayloadJoiner();
    for (Page page : chunkPages) {
      Message.ChunkRows rows = (Message.ChunkRows) page.message();
      if (readers.computeIfAbsent(rows.chunk(), any -> page.run()) == page.run()) {
        joiner.addRows(
            rows.payload(),
            elements -> {},
            batch -> {
              for (int i = 0; i < batch.size(); i++) {
                ids.add(Long.valueOf(BatchObjects.get(batch.column(0), i).toString()));
              }
            });
      }
    }
    return ids;
  }

  void idleForADay() {
    now = now.plus(Duration.ofDays(1));
    IntStream.range(0, 10).forEach(any -> step());
  }

  <T extends Message> List<T> messages(Class<T> wanted) {
    return pages.stream().map(Page::message).filter(wanted::isInstance).map(wanted::cast).toList();
  }

  String storedOffsets() {
    return offsets.toString();
  }

  @Override
  public void close() {
    tasks.forEach(SourceLoop::close);
    tasks.clear();
    if (database != null) {
      database.close();
    }
  }
}
