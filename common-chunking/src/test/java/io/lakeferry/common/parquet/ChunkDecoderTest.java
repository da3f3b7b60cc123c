package io.lakeferry.common.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.batch.ColumnVector;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.page.RandomRows;
import io.lakeferry.common.row.BatchObjects;
import io.lakeferry.common.row.MalformedDataException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ChunkDecoderTest {
  @Test
  void pagesThatAreDamagedBeneathTheirCompressionAreReadOrRefused() {
    Random random = new Random(1);
    int refused = 0;
    for (int seed = 0; seed < 2000; seed++) {
      RandomRows values = new RandomRows(seed);
      ColumnBatch batch = new ColumnBatch(values.schema());
      List<Object[]> rows =
          Stream.generate(() -> values.row(batch.schema())).limit(1 + seed % 40).toList();
      for (int i = 0; i < 40; i++) {
        BatchObjects.appendValues(batch, rows.get(i % rows.size()));
        batch.endRow();
      }
      try (RowGroupEncoder encoder = new RowGroupEncoder(batch.schema(), 1 << 20)) {
        encoder.add(batch);
        for (ColumnChunk chunk : encoder.take().columns()) {
          refused += isRefused(chunk, random) ? 1 : 0;
        }
      }
    }
    assertThat(refused).isGreaterThan(500);
  }

  @Test
  void aDictionaryCannotStandForMoreThanABatchMayHold() {
    TableSchema schema =
        new TableSchema(List.of(new Column("text", LakeType.BINARY, false)), List.of());
    ColumnBatch batch = new ColumnBatch(schema);
    for (int row = 0; row < 100; row++) {
      batch.column(0).appendBytes(new byte[1000]);
      batch.endRow();
    }
    try (RowGroupEncoder encoder = new RowGroupEncoder(schema, 1 << 20)) {
      encoder.add(batch);
      ChunkDecoder decoder = ChunkDecoder.of(encoder.take().columns().get(0));
      assertThatThrownBy(
              () ->
                  decoder.read(
                      100, new ColumnVector(LakeType.BINARY), new ChunkDecoder.Budget(50_000)))
          .hasMessageContaining("larger than any page's");
    }
  }

  @Test
  void boundsThatCannotBeShortenedFillARowGroup() {
    TableSchema schema =
        new TableSchema(List.of(new Column("image", LakeType.BINARY, false)), List.of());
    byte[] blank = new byte[1 << 20];
    Arrays.fill(blank, (byte) 0xff);
    ColumnBatch batch = new ColumnBatch(schema);
    batch.column(0).appendBytes(blank);
    batch.endRow();
    try (RowGroupEncoder encoder = new RowGroupEncoder(schema, 8 << 20)) {
      for (int row = 0; row < 20; row++) {
        encoder.add(batch);
      }
      assertThat(encoder.isFull(8 << 20)).isTrue();
    }
  }

  /** Any other exception fails the test. */
  private static boolean isRefused(ColumnChunk chunk, Random random) {
    List<ChunkDecoder.PlainPage> pages = new ArrayList<>();
    for (ParquetPage page : chunk.pages()) {
      byte[] plain = Zstandard.expand(page.compressed(), page.plainBytes());
      if (plain.length > 0) {
        plain[random.nextInt(Math.min(plain.length, 24))] = (byte) random.nextInt();
      }
      pages.add(new ChunkDecoder.PlainPage(page.content(), page.values(), plain));
    }
    try {
      new ChunkDecoder(ColumnStorage.of(chunk.column()), pages.iterator())
          .read(40, new ColumnVector(chunk.column().type()), new ChunkDecoder.Budget(1 << 20));
      return false;
    } catch (MalformedDataException e) {
      return true;
    }
  }
}
