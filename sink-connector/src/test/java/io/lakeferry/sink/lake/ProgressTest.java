package io.lakeferry.sink.lake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakeferry.common.TableException;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.page.Lineage;
import io.lakeferry.sink.lake.LogMark.Position;
import io.lakeferry.sink.lake.TopicProgress.Mark;
import io.lakeferry.sink.lake.TopicProgress.Reading;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProgressTest {
  private static final LakeName NAME = new LakeName(List.of("public"), "orders");
  private static final Progress PROGRESS =
      new Progress(
          "shop 7/shop",
          new TableId("public", "orders"),
          new Cursor(new Lineage(1, 2, 3), 1885000000000000001L, 90, 80),
          new Bookmark(41, -7),
          Strategy.APPEND,
          new Numbering(4, 5, 6));

  @Test
  void progressOfVersion1StaysReadable() throws IOException {
    assertReadable("/progress-v1.json", PROGRESS);
  }

  @Test
  void soDoesThatOfATopicOfRecords() throws IOException {
    LogMark log =
        new LogMark(
            LogMark.ANY_POSTGRES, 0, 0, 1600, new Position(70, 80, 0), 0, -1, -1, List.of());
    assertRecordsReadable(
        "/progress-v1-records.json",
        false,
        Set.of(),
        Map.of(),
        new Reading(Map.of(2, new Mark(11, 1700, List.of(log))), 0, List.of(), true));
  }

  @Test
  void andThatOfVersion2() throws IOException {
    LogMark log = new LogMark(1, 2, 3, 4, new Position(5, 6, 7), 8, 9, 10, List.of(11, -12));
    assertRecordsReadable(
        "/progress-v2-records.json",
        true,
        Set.of("price"),
        Map.of(1, 9L),
        new Reading(
            Map.of(0, Mark.before(5), 1, new Mark(11, 1700, List.of(log))),
            2,
            List.of(new SenderMark(21, 22, 23, 24, 25, 26, 27)),
            false));
  }

  private void assertRecordsReadable(
      String file,
      boolean schemaless,
      Set<String> largeColumns,
      Map<Integer, Long> openUpdates,
      Reading reading)
      throws IOException {
    TableSchema schema =
        new TableSchema(
            List.of(
                new Column("price", LakeType.decimal(9, 2), true),
                new Column("id", LakeType.LONG, false)),
            List.of("id"));
    assertReadable(
        file,
        new Progress(
            "topic:shop.public.orders records",
            PROGRESS.table(),
            new Cursor(new Lineage(0, 0, 0), 12, 12),
            new Bookmark(0, 0),
            Strategy.MERGE,
            Numbering.START,
            new TopicProgress(schema, schemaless, largeColumns, openUpdates, reading)));
  }

  private void assertReadable(String file, Progress expected) throws IOException {
    try (InputStream fixture = getClass().getResourceAsStream(file)) {
      assertThat(
              Progress.fromJson(NAME, new String(fixture.readAllBytes(), StandardCharsets.UTF_8)))
          .isEqualTo(expected);
    }
    assertThat(Progress.fromJson(NAME, expected.toJson())).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "'{\"version\":3}', Upgrade",
    "'{\"version\":1}', damaged",
    "nonsense, damaged",
    "'', damaged"
  })
  void otherTextIsRefusedWithTheRemedy(String text, String remedy) {
    assertThatThrownBy(() -> Progress.fromJson(NAME, text))
        .isInstanceOf(TableException.class)
        .hasMessageContainingAll("public.orders", remedy);
  }
}
