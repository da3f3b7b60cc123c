package io.lakeferry.cli.status;

import io.lakeferry.cli.config.BadConfigException;
import io.lakeferry.cli.servers.ServerException;
import io.lakeferry.common.model.TableId;
import io.lakeferry.sink.metrics.OffsetNote;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** Reads the notes that the sinks keep beside their consumer offsets. */
final class BrokerView implements SinkView {
  private static final String PATIENCE_MS = "15000";

  private final String servers;
  private final Admin admin;

  BrokerView(String servers, Map<String, String> client) {
    Map<String, Object> properties = new HashMap<>();
    properties.put("request.timeout.ms", PATIENCE_MS);
    properties.put("default.api.timeout.ms", PATIENCE_MS);
    properties.putAll(client);
    properties.put("bootstrap.servers", servers);
    this.servers = servers;
    try {
      this.admin = Admin.create(properties);
    } catch (KafkaException e) {
      throw new BadConfigException(trouble(e));
    }
  }

  @Override
  public Map<String, Seen> look(Deployed sink, List<Sent> sent, Consumer<String> notes) {
    Map<String, Seen> seen = new HashMap<>();
    offsets(sink.consumerGroup())
        .forEach(
            (partition, offset) -> {
              if (offset != null) {
                OffsetNote.fromJson(offset.metadata())
                    .ifPresent(
                        note -> seen.merge(partition.topic(), seen(note), BrokerView::newer));
              }
            });
    return seen;
  }

  private Map<TopicPartition, OffsetAndMetadata> offsets(String group) {
    try {
      return admin
          .listConsumerGroupOffsets(group)
          .partitionsToOffsetAndMetadata()
          .toCompletionStage()
          .toCompletableFuture()
          .join();
    } catch (CompletionException e) {
      throw new ServerException(trouble(e), e);
    }
  }

  private static Seen seen(OffsetNote note) {
    Long lag = note.lag();
    return new Seen(
        new TableId(note.schema(), note.table()),
        note.phase(),
        lag == null || lag == 0 ? null : Long.valueOf(note.at() - lag),
        note.at(),
        note.committedAt(),
        note.trouble());
  }

  private static Seen newer(Seen one, Seen other) {
    return Objects.requireNonNull(one.seenAt()) >= Objects.requireNonNull(other.seenAt())
        ? one
        : other;
  }

  /** Only the kind is shown, as a message about a login module may quote its password. */
  private String trouble(RuntimeException failure) {
    return "Cannot read the sinks' consumer groups from Kafka at %s (%s). Check --bootstrap-server and --command-config."
        .formatted(
            servers,
            Objects.requireNonNullElse(failure.getCause(), failure).getClass().getSimpleName());
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }
}
