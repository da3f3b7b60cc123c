package io.lakeferry.sink.lake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakeferry.common.TableException;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.page.Lineage;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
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
    try (InputStream fixture = getClass().getResourceAsStream("/progress-v1.json")) {
      assertThat(
              Progress.fromJson(NAME, new String(fixture.readAllBytes(), StandardCharsets.UTF_8)))
          .isEqualTo(PROGRESS);
    }
    assertThat(Progress.fromJson(NAME, PROGRESS.toJson())).isEqualTo(PROGRESS);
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
