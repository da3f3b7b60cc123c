package io.lakeferry.sink.lake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakeferry.common.TableException;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.page.Lineage;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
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
    TableSchema schema =
        new TableSchema(
            List.of(
                new Column("price", LakeType.decimal(9, 2), true),
                new Column("id", LakeType.LONG, false)),
            List.of("id"));
    assertReadable(
        "/progress-v1-records.json",
        new Progress(
            "topic:shop.public.orders records",
            PROGRESS.table(),
            new Cursor(new Lineage(0, 0, 0), 12, 12),
            new Bookmark(0, 0),
            Strategy.MERGE,
            Numbering.START,
            new TopicProgress(
                schema, Map.of(2, new TopicProgress.Mark(11, 1700, new LogPlace(1600, 70, 80))))));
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
    "'{\"version\":2}', Upgrade",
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
