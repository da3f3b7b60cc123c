package io.lakeferry.sink.mirror;

import io.lakeferry.common.config.SettingsSpec;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.page.Envelope;
import io.lakeferry.common.page.Message;
import io.lakeferry.common.page.Page;
import io.lakeferry.common.page.PageCodec;
import io.lakeferry.common.page.Topics;
import io.lakeferry.sink.SinkSettings;
import io.lakeferry.sink.lake.Lake;
import io.lakeferry.sink.work.Spool;
import io.lakeferry.sink.work.WorkDir;
import io.lakeferry.sink.write.Writers;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;

/** A sink task's work on a real lake, with a topic for each table that a test writes pages to. */
public final class TestSink implements Partitions, AutoCloseable {
  public static final SettingsSpec SPEC =
      new SettingsSpec(
          SettingsSpec.Side.SINK, SinkSettings.definition(), SinkSettings.PER_TABLE, List.of());

  /** A few rows, so that everything takes several rounds. */
  private static final long ROUND_BYTES = 3000;

  private final Map<TopicPartition, List<Delivery>> topics = new LinkedHashMap<>();
  private final Map<TopicPartition, Integer> positions = new HashMap<>();
  private final Set<TopicPartition> paused = new HashSet<>();
  private final WorkDir workDir;
  private final Supplier<Lake> lakes;
  private Mirrors mirrors;
  private long now;

  public TestSink(Path folder, Supplier<Lake> lakes) {
    this.workDir = new WorkDir(folder, Long.MAX_VALUE);
    this.lakes = lakes;
  }

  public static SinkSettings settings(Map<String, String> config) {
    return new SinkSettings(SPEC.parse(config));
  }

  /** Takes the place of the task before it, if any. */
  public void start(Map<String, String> config) {
    start(settings(config), new Writers(Runnable::run, new Semaphore(1), ROUND_BYTES));
  }

  public void start(SinkSettings settings, Writers writers) {
    stop();
    mirrors =
        new Mirrors(
            new SinkContext(
                settings,
                lakes.get(),
                new Spool(workDir, 200),
                writers,
                this,
                () -> Instant.ofEpochMilli(now)));
  }

  public void send(TableId table, List<Message> messages) {
    TopicPartition partition = new TopicPartition(new Topics("shop").pages(table), 0);
    List<Delivery> topic = topics.computeIfAbsent(partition, any -> new ArrayList<>());
    for (Message message : messages) {
      byte[] page = PageCodec.encode(new Page("shop db", table, 1, message));
      topic.add(new Delivery(partition, topic.size(), now, Envelope.ofPage(page)));
    }
  }

  /**
   * Polls for long enough that every commit is due, and every trouble final. Returns whether every
   * topic is being read.
   */
  public boolean catchUp() {
    mirrors.open(topics.keySet());
    for (int i = 0; i < 10; i++) {
      now += 60_000;
      List<Delivery> records = new ArrayList<>();
      topics.forEach(
          (partition, topic) -> {
            if (!paused.contains(partition)) {
              records.addAll(topic.subList(positions.put(partition, topic.size()), topic.size()));
            }
          });
      mirrors.put(records);
    }
    return paused.isEmpty();
  }

  @Override
  public void seek(TopicPartition partition, long offset) {
    positions.put(partition, (int) offset);
  }

  @Override
  public void pause(TopicPartition partition) {
    paused.add(partition);
  }

  @Override
  public void resume(TopicPartition partition) {
    paused.remove(partition);
  }

  private void stop() {
    if (mirrors != null) {
      mirrors.stop().join();
    }
  }

  @Override
  public void close() {
    stop();
    workDir.close();
  }
}
