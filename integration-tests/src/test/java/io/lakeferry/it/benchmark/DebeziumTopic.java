package io.lakeferry.it.benchmark;

import static org.awaitility.Awaitility.await;

import io.lakeferry.demo.PostgresTrips;
import io.lakeferry.demo.TripsDatabase;
import io.lakeferry.sink.lake.RecordProgress;
import io.lakeferry.source.jdbc.Queries;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.connect.json.JsonConverter;

/**
 * Lakeferry's sink on a topic of envelopes that Debezium has filled. Only the sink is timed. There
 * is no snapshot, which would take Debezium minutes.
 */
final class DebeziumTopic {
  private final Bench bench;
  private final PostgresTrips database;
  private final Contender<IcebergTrips> pipeline;
  private final TopicPartition partition;
  private long records;

  DebeziumTopic(Bench bench, PostgresTrips database, UnitCosts costs) {
    this.bench = bench;
    this.database = database;
    pipeline = costs.next(bench.withJson(database));
    partition = new TopicPartition(pipeline.prefix() + ".public." + TripsDatabase.TABLE, 0);
    pipeline.withSource(
        StockPipeline.source(pipeline.prefix(), StockSource.POSTGRES, database, bench.broker));
    pipeline.source.keySet().removeIf(key -> key.startsWith("transforms"));
    pipeline.withSource(
        Map.of(
            "snapshot.mode",
            "no_data",
            "table.include.list",
            "public.trips",
            "tombstones.on.delete",
            "false"));
    pipeline.sink.remove("topics.regex");
    pipeline.withSink(
        Map.of(
            "topics", partition.topic(), "commit.interval.ms", StockPipeline.COMMIT_INTERVAL_MS));
    pipeline.configure();
    await().atMost(Duration.ofMinutes(2)).until(this::isStreaming);
    pipeline.stopConnectors();
  }

  private boolean isStreaming() throws SQLException {
    try (Connection connection = database.connect()) {
      return Queries.one(
          connection,
          "SELECT count(*) > 0 FROM pg_stat_replication WHERE state = 'streaming'",
          row -> row.getBoolean(1));
    }
  }

  /**
   * Writes a backlog and times it, less the time that Connect's converter takes for its records.
   */
  Contender.Lap drain(Churn churn, int changes) throws SQLException {
    churn.writeBacklog(changes);
    long from = records;
    try (Consumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(
            Map.<String, Object>copyOf(bench.broker.clientProperties()),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer())) {
      pipeline.runSourceUntil(() -> endOf(consumer) >= from + changes);
      records = endOf(consumer);
      Contender.Lap lap = pipeline.resumeSink(this::mirroredRecords, records);
      pipeline.stopConnectors();
      double converting = secondsToConvert(consumer, from);
      bench.figures.add("debezium: the converter's µs a record", converting * 1e6 / changes);
      lap.cpuSeconds().merge("sink", -converting, Double::sum);
      return lap;
    }
  }

  private long endOf(Consumer<?, ?> consumer) {
    return consumer.endOffsets(List.of(partition)).get(partition);
  }

  private long mirroredRecords() {
    return pipeline
        .lake
        .progress()
        .map(progress -> ((RecordProgress) progress).changes())
        .orElse(0L);
  }

  private double secondsToConvert(Consumer<byte[], byte[]> consumer, long from) {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    long nanos = 0;
    consumer.assign(List.of(partition));
    consumer.seek(partition, from);
    try (JsonConverter converter = new JsonConverter()) {
      converter.configure(Map.of("schemas.enable", Options.SCHEMAS), false);
      while (consumer.position(partition) < records) {
        ConsumerRecords<byte[], byte[]> polled = consumer.poll(Duration.ofSeconds(1));
        nanos -= threads.getCurrentThreadCpuTime();
        for (ConsumerRecord<byte[], byte[]> record : polled) {
          converter.toConnectData(record.topic(), record.key());
          converter.toConnectData(record.topic(), record.value());
        }
        nanos += threads.getCurrentThreadCpuTime();
      }
    }
    return nanos / 1e9;
  }
}
