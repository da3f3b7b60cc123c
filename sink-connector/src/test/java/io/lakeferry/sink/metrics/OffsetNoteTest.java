package io.lakeferry.sink.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OffsetNoteTest {
  @Test
  void aLongTroubleIsCutToWhatABrokerTakes() {
    String json =
        new OffsetNote(1, 5, "s", "t", "set_aside", null, 3L, "\"".repeat(9000), 0, Map.of("n", 1L))
            .toJson(OffsetNote.MAX_CHARS);

    assertThat(json).hasSizeLessThanOrEqualTo(4096);
    assertThat(OffsetNote.fromJson(json).orElseThrow().trouble()).startsWith("\"".repeat(1000));
  }

  @Test
  void otherMetadataIsNoNote() {
    assertThat(List.of("", "null", "text", "{}", "{\"lakeferry\":2}"))
        .allMatch(metadata -> OffsetNote.fromJson(metadata).isEmpty());
  }
}
