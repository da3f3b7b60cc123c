package io.lakeferry.sink.record;

import static io.lakeferry.sink.lake.TestRows.row;
import static io.lakeferry.sink.record.FakeDebezium.envelope;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.common.model.Column;
import io.lakeferry.sink.lake.LakeFixture;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Fields with integers and fractions, in topics that hold no pages. */
public abstract class RecordNumbersContract {
  private LakeFixture lake;
  private RecordSink sink;

  protected abstract LakeFixture openFixture(Path folder);

  @BeforeEach
  void open(@TempDir Path folder) {
    lake = openFixture(folder);
    sink = new RecordSink(folder.resolve("spool"), lake);
  }

  @AfterEach
  void close() {
    sink.close();
    lake.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"merge", "append"})
  void plainRecordsWithoutASchema(String strategy) {
    long id = 0;
    for (Object rating : List.of(4L, 4.5, 5L, 0.25)) {
      sink.start(Map.of("incremental.strategy", strategy), 0);
      id++;
      sink.send(Map.of("id", id), Map.of("id", id, "rating", rating));
      sink.catchUp();
    }

    assertThat(cellsOf("rating")).containsExactlyInAnyOrder(4.0, 4.5, 5.0, 0.25);
    assertThat(cellsOf("_rest")).containsOnlyNulls();
  }

  @Test
  void aColumnThatTheSourceCallsRestIsLeftAsItIs() {
    Schema schema =
        SchemaBuilder.struct()
            .field("id", Schema.INT64_SCHEMA)
            .field("n", Schema.OPTIONAL_INT64_SCHEMA)
            .field("_rest", Schema.OPTIONAL_STRING_SCHEMA)
            .build();
    sink.start(Map.of("primary.key", "id"), 0);
    sink.send(null, new Struct(schema).put("id", 1L).put("n", 4L));
    sink.send(null, new Struct(schema).put("id", 2L).put("_rest", "{\"n\":4.5}"));
    sink.catchUp();

    assertThat(lake.rows())
        .containsExactlyInAnyOrder(row(1L, 4L, null), row(2L, null, "{\"n\":4.5}"));
  }

  private List<Object> cellsOf(String name) {
    int place = lake.columns().stream().map(Column::name).toList().indexOf(name);
    return lake.rows().stream().map(row -> row.get(place)).toList();
  }

  @Test
  void debeziumsDocuments() {
    sink.start(Map.of(), 0);
    for (String rating : List.of("4", "4.5")) {
      String document = "{\"_id\": \"r%s\",\"rating\": %s}".formatted(rating, rating);
      sink.send(
          Map.of("id", "\"r" + rating + "\""),
          envelope(Map.of("connector", "mongodb"), "c", null, document));
      sink.catchUp();
    }

    assertThat(lake.rows()).containsExactlyInAnyOrder(row("r4", null, 4.0), row("r4.5", null, 4.5));
  }
}
