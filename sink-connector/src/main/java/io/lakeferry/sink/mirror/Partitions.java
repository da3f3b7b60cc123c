package io.lakeferry.sink.mirror;

import org.apache.kafka.common.TopicPartition;

/** The consumer, as far as a task may steer it. Each call takes effect before the next poll. */
public interface Partitions {
  /** An offset that the partition does not hold leads to its oldest record. */
  void seek(TopicPartition partition, long offset);

  void pause(TopicPartition partition);

  void resume(TopicPartition partition);
}
