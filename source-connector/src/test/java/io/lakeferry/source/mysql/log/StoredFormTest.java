package io.lakeferry.source.mysql.log;

import java.nio.file.Files;
import java.io.IOException;
import java.util.List;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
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
