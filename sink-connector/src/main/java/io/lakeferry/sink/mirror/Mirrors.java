package io.lakeferry.sink.mirror;

import io.lakeferry.common.page.Envelope;
import io.lakeferry.common.page.Topics;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;

/**
 * All that one sink task does, apart from Connect and from threads. The polling thread drives it.
 */
public final class Mirrors {
  private final SinkContext context;
  private final Map<TopicPartition, Mirror> mirrors = new LinkedHashMap<>();
  private final Set<String> fatal = new LinkedHashSet<>();

  public Mirrors(SinkContext context) {
    this.context = context;
  }

  public void open(Collection<TopicPartition> partitions) {
    for (TopicPartition partition : partitions) {
      if (!Topics.isHeartbeat(partition.topic()) && !mirrors.containsKey(partition)) {
        // Connect keeps a partition paused even while another task has it.
        context.partitions().resume(partition);
        mirrors.put(partition, new Mirror(context, partition));
      }
    }
  }

  /**
   * Takes one poll's records, which may be none, and does what is due.
   *
   * @throws ConnectException if a table is set aside under {@code table.error.mode=fail}, once the
   *     others are committed
   */
  public void put(List<Delivery> records) {
    for (Delivery record : records) {
      Mirror mirror = mirrors.get(record.partition());
      if (mirror != null && !Envelope.isHeartbeat(record.value())) {
        mirror.accept(record);
      }
    }
    boolean draining = !fatal.isEmpty();
    boolean fails = context.settings().failsOnTableError();
    for (Mirror mirror : mirrors.values()) {
      mirror.tick(draining).filter(trouble -> fails).ifPresent(fatal::add);
    }
    if (draining && mirrors.values().stream().noneMatch(Mirror::committing)) {
      throw new ConnectException(String.join(" ", fatal) + " Then restart this task.");
    }
  }

  /** For lag monitoring only: the offset before which a partition needs nothing more. */
  public OptionalLong settledOffset(TopicPartition partition, long delivered) {
    Mirror mirror = mirrors.get(partition);
    return mirror == null ? OptionalLong.of(delivered) : mirror.settledOffset();
  }

  /** Drops what is not committed. The result completes once the files are cleaned up. */
  public CompletableFuture<?> close(Collection<TopicPartition> partitions) {
    return CompletableFuture.allOf(
        partitions.stream()
            .flatMap(partition -> Stream.ofNullable(mirrors.remove(partition)))
            .map(Mirror::stop)
            .toArray(CompletableFuture<?>[]::new));
  }

  public CompletableFuture<?> closeAll() {
    return close(List.copyOf(mirrors.keySet()));
  }
}
