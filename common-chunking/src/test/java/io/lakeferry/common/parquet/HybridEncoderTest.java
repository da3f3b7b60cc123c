package io.lakeferry.common.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.junit.jupiter.api.Test;

class HybridEncoderTest {
  @Test
  void parquetDecodesEveryMixOfRunsAtEveryWidth() throws IOException {
    Random random = new Random(3);
    for (int round = 0; round < 3200; round++) {
      int width = 1 + round % 32;
      PageBuffer bytes = new PageBuffer();
      HybridEncoder encoder = new HybridEncoder(bytes, width);
      List<Integer> written = new ArrayList<>();
      for (int step = random.nextInt(8); step > 0; step--) {
        int count = random.nextInt(random.nextBoolean() ? 20 : 1200);
        int[] values = random.ints(count).map(bits -> bits >>> (32 - width)).toArray();
        if (random.nextBoolean()) {
          int repeated = random.nextBoolean() ? 0 : -1 >>> (32 - width);
          Arrays.fill(values, repeated);
          encoder.addRun(repeated, count);
        } else {
          encoder.addAll(values, count);
        }
        Arrays.stream(values).forEach(written::add);
      }
      encoder.finish();

      ByteArrayInputStream in = new ByteArrayInputStream(bytes.array(), 0, bytes.size());
      RunLengthBitPackingHybridDecoder decoder = new RunLengthBitPackingHybridDecoder(width, in);
      List<Integer> read = new ArrayList<>();
      while (read.size() < written.size()) {
        read.add(decoder.readInt());
      }
      assertThat(read).as("round %d", round).isEqualTo(written);
      assertThat(in.available()).isZero();
      int[] ours = new int[written.size()];
      new HybridDecoder(bytes.array(), 0, bytes.size(), width).read(ours, ours.length);
      assertThat(Arrays.stream(ours).boxed().toList()).isEqualTo(written);
    }
  }

  @Test
  void aLongRunTakesAFewBytes() {
    PageBuffer bytes = new PageBuffer();
    HybridEncoder encoder = new HybridEncoder(bytes, 9);
    encoder.addAll(new int[20_003], 20_003);
    encoder.finish();

    assertThat(bytes.size()).isEqualTo(5);
  }
}
