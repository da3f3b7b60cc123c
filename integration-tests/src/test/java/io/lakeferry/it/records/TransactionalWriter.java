package io.lakeferry.it.records;

import io.lakeferry.it.Topic;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** Writes values without keys to a topic's first partition, in Kafka transactions. */
final class TransactionalWriter implements AutoCloseable {
  private final KafkaProducer<String, String> producer;
  private final Topic topic;

  TransactionalWriter(Topic topic) {
    this.topic = topic;
    this.producer =
        new KafkaProducer<>(
            Map.of(
                "bootstrap.servers",
                topic.broker().bootstrapServers(),
                "transactional.id",
                "writer-" + topic.name()),
            new StringSerializer(),
            new StringSerializer());
    producer.initTransactions();
  }

  void commit(List<String> values) {
    send(values);
    producer.commitTransaction();
  }

  void abort(List<String> values) {
    send(values);
    producer.abortTransaction();
  }

  private void send(List<String> values) {
    producer.beginTransaction();
    values.forEach(value -> producer.send(new ProducerRecord<>(topic.name(), 0, null, value)));
    producer.flush();
  }

  @Override
  public void close() {
    producer.close();
  }
}
