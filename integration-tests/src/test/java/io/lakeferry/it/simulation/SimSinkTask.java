package io.lakeferry.it.simulation;

import io.lakeferry.sink.SinkSettings;
import io.lakeferry.sink.mirror.Delivery;
import io.lakeferry.sink.mirror.Mirrors;
import io.lakeferry.sink.mirror.Partitions;
import io.lakeferry.sink.mirror.SinkContext;
import io.lakeferry.sink.work.Spool;
import io.lakeferry.sink.work.WorkDir;
import io.lakeferry.sink.write.Writers;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/** A sink task with a consumer of every topic. */
final class SimSinkTask implements Partitions {
  private final Random random;
  private final SimKafka kafka;
  private final SimThreads writers;
  private final Mirrors mirrors;
  private final Map<TopicPartition, Long> positions = new LinkedHashMap<>();
  private final Set<TopicPartition> paused = new HashSet<>();

  SimSinkTask(
      Random random,
      SimKafka kafka,
      SimLake lake,
      InstantSource clock,
      SinkSettings settings,
      WorkDir workDir) {
    this.random = random;
    this.kafka = kafka;
    this.writers = new SimThreads(random, 3);
    Spool spool = new Spool(workDir, random.nextInt(20) == 0 ? 2000 : 1 << 30);
    long roundBytes = random.nextBoolean() ? 2500 : 1 << 20;
    this.mirrors =
        new Mirrors(
            new SinkContext(
                settings,
                lake,
                spool,
                new Writers(writers, new java.util.concurrent.Semaphore(2), roundBytes),
                this,
                clock));
  }

  void step() {
    if (random.nextBoolean()) {
      writers.runOne();
      return;
    }
    mirrors.open(kafka.topics.keySet());
    List<Delivery> records = new ArrayList<>();
    for (Map.Entry<TopicPartition, Long> position : positions.entrySet()) {
      TopicPartition partition = position.getKey();
      if (!paused.contains(partition)) {
        long from = position.getValue() > kafka.end(partition) ? 0 : position.getValue();
        position.setValue(from);
        kafka.topics.get(partition).tailMap(from).values().stream()
            .limit(random.nextInt(25))
            .forEach(
                record -> {
                  records.add(record);
                  position.setValue(record.offset() + 1);
                });
      }
    }
    mirrors.put(records);
  }

  /** Loses every partition, and gets it back at the next poll with its position forgotten. */
  void rebalance() {
    mirrors.revoke(positions.keySet());
    positions.replaceAll((partition, position) -> kafka.end(partition));
  }

  /** Frees the spool. Nothing more is committed. */
  void stop() {
    mirrors.stop();
    writers.runAll();
  }

  @Override
  public void seek(TopicPartition partition, long offset) {
    positions.put(partition, offset);
  }

  @Override
  public void pause(TopicPartition partition) {
    paused.add(partition);
  }

  @Override
  public void resume(TopicPartition partition) {
    paused.remove(partition);
  }
}
