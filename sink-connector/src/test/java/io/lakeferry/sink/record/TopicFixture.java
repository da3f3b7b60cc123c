package io.lakeferry.sink.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakeferry.sink.iceberg.IcebergFixtures;
import io.lakeferry.sink.lake.LakeFixture;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A sink and its lake, for tests whose table begins with a column of integers. */
abstract class TopicFixture {
  static final Map<String, String> APPEND = Map.of("incremental.strategy", "append");
  static final Map<String, String> DEAD_LETTERS =
      Map.of("errors.tolerance", "all", "errors.deadletterqueue.topic.name", "dead");

  LakeFixture lake;
  RecordSink sink;

  @BeforeEach
  void open(@TempDir Path folder) {
    lake = IcebergFixtures.open(folder);
    sink = new RecordSink(folder.resolve("spool"), lake);
  }

  @AfterEach
  void close() {
    sink.close();
    lake.close();
  }

  /** Each record gets a later timestamp than the one before. */
  void send(int partition, SinkRecord... records) {
    for (SinkRecord record : records) {
      sink.letPass(1);
      sink.send(partition, record.key(), record.value(), new ConnectHeaders(record.headers()));
    }
  }

  void assertHolds(long... values) {
    List<Long> found =
        lake.rows().stream().map(row -> Long.valueOf(row.get(0).toString())).toList();
    assertThat(found).containsExactlyInAnyOrderElementsOf(LongStream.of(values).boxed().toList());
  }

  void assertStops(String... words) {
    assertThatThrownBy(sink::catchUp)
        .hasMessageContaining("public.t")
        .hasMessageContainingAll(words);
  }
}
