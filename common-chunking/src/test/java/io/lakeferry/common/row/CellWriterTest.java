package io.lakeferry.common.row;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CellWriterTest {
  @Test
  void longTextIsNeverCutWithinACharacter() {
    String text = "a" + Character.toString(0x1F600).repeat(600_000);
    CellWriter out = new CellWriter();

    out.writeString(text);

    assertThat(new CellReader(out.toByteArray()).readString().equals(text)).isTrue();
  }
}
