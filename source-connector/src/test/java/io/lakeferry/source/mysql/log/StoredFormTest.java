package io.lakeferry.source.mysql.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class StoredFormTest {
  @Test
  void readsAndWritesVersionOne() throws IOException {
    List<String> lines = Files.readAllLines(Path.of("src/test/resources/mysql-log-v1.jsonl"));
    assertThat(Json.write(Token.parse(lines.get(0)))).isEqualTo(lines.get(0));
    assertThat(Json.write(Json.read(lines.get(1), HistoryEntry.class, HistoryEntry.VERSION)))
        .isEqualTo(lines.get(1));
  }

  @Test
  void refusesANewerToken() {
    assertThatThrownBy(() -> Token.parse("{\"version\":2}")).hasMessageContaining("Upgrade");
  }
}
