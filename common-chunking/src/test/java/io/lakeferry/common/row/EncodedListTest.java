package io.lakeferry.common.row;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.common.model.LakeType;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EncodedListTest {
  @Test
  void aLongListStaysEncodedAndOutlivesItsBuffer() {
    LakeType type = LakeType.listOf(LakeType.STRING);
    List<String> elements =
        IntStream.range(0, EncodedList.MIN_SIZE)
            .mapToObj(i -> i % 7 == 0 ? null : "e" + i)
            .toList();
    CellWriter out = new CellWriter();
    out.writeCell(type, elements);
    CellReader in = new CellReader(out.buffer(), 0, out.size());

    Object read = in.readCell(type);
    out.clear();
    out.writeString("the next row takes the buffer");

    assertThat(in.remaining()).isZero();
    assertThat(read).isInstanceOf(EncodedList.class);
    assertThat(elements.equals(read)).isTrue();
  }
}
