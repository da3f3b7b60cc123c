package io.lakeferry.it.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.common.page.Message;
import io.lakeferry.common.page.PageCodec;
import io.lakeferry.it.Pipeline;
import io.lakeferry.it.Topic;
import java.util.Base64;
import java.util.List;
import org.apache.iceberg.Snapshot;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

class CorruptPageIT {
  @Test
  void failsTheTaskWithTopicAndOffsetAndCommitsNothing() {
    try (Pipeline pipeline = Pipeline.create().sink("table.error.grace.ms", 1000)) {
      pipeline.execute("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
      pipeline.start().awaitLakeEqualsSource("t");
      pipeline.execute("INSERT INTO t VALUES (2)");
      pipeline.awaitLakeEqualsSource("t");
      pipeline.connect().stop(pipeline.sourceName());
      List<Snapshot> before = pipeline.lake().snapshots("t");

      Topic topic = pipeline.topic("t");
      ConsumerRecord<byte[], byte[]> changes =
          topic.records().stream()
              .filter(
                  record ->
                      PageCodec.decode(Topic.pageBytes(record.value())).message()
                          instanceof Message.Changes)
              .findFirst()
              .orElseThrow();
      long offset = topic.send(changes.key(), flipOneBit(changes.value()), changes.headers());

      assertThat(pipeline.awaitFailure(pipeline.sinkName()))
          .contains(topic.name(), "offset " + offset);
      assertThat(pipeline.lake().snapshots("t")).isEqualTo(before);
      assertThat(pipeline.difference("public", "t")).isEmpty();
    }
  }

  private static byte[] flipOneBit(byte[] value) {
    byte[] page = Topic.pageBytes(value);
    String intact = Base64.getEncoder().encodeToString(page);
    page[page.length / 2] ^= 1;
    return new String(value, UTF_8)
        .replace(intact, Base64.getEncoder().encodeToString(page))
        .getBytes(UTF_8);
  }
}
