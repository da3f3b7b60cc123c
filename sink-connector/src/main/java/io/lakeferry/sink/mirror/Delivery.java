package io.lakeferry.sink.mirror;

import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A Kafka record after its converter. The timestamp is 0 if it has none. */
public record Delivery(
    TopicPartition partition, long offset, long timestamp, @Nullable Object value) {}
