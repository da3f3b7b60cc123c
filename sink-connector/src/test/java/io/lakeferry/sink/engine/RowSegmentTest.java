package io.lakeferry.sink.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.CellWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

class RowSegmentTest {
  private static final int ROWS = 3000;
  private static final Column NUMBER = new Column("n", LakeType.LONG, true);

  private record Stored(Column column, Object id) implements StoredColumn {}

  /** Each row holds its position. A scan gives up at the batch that would begin at the limit. */
  private static final class Positions extends RowSegment {
    private final int scanned;

    Positions(int scanned) {
      this.scanned = scanned;
    }

    @Override
    public long rowCount() {
      return ROWS;
    }

    @Override
    public void read(
        List<? extends StoredColumn> columns, RoaringBitmap positions, RowConsumer rows) {
      for (int position : positions) {
        CellWriter cells = new CellWriter();
        cells.writeCell(LakeType.LONG, position);
        rows.accept(position, cells.reader());
      }
    }

    @Override
    public boolean scan(
        List<? extends StoredColumn> columns, long from, ObjIntConsumer<ColumnBatch> batches) {
      for (int first = 0; first < scanned; first += 1000) {
        ColumnBatch batch = new ColumnBatch(new TableSchema(List.of(NUMBER), List.of()));
        IntStream.range(first, first + 1000).forEach(batch.column(0)::appendLong);
        batch.endRows(1000);
        batches.accept(batch, first);
      }
      return scanned == ROWS;
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1000, ROWS})
  void eachLiveRowComesOnceAndInOrderWhereverTheScanEnds(int scanned) {
    RowSegment segment = new Positions(scanned);
    new Random(1).ints(1000, 0, ROWS).forEach(segment::delete);
    IntStream.range(600, 1100).forEach(segment::delete);
    List<Long> live =
        LongStream.range(0, ROWS)
            .filter(row -> !segment.deleted().contains((int) row))
            .boxed()
            .toList();
    List<Stored> columns = List.of(new Stored(NUMBER, 1));
    List<Object> read = new ArrayList<>();
    List<Object> copied = new ArrayList<>();

    segment.readLive(
        columns,
        (position, cells) -> {
          assertThat(cells.readCell(LakeType.LONG)).isEqualTo((long) position);
          read.add((long) position);
        });
    segment.copyLive(
        columns,
        batch ->
            IntStream.range(0, batch.size())
                .forEach(row -> copied.add(batch.column(0).getLong(row))),
        cells -> copied.add(cells.readCell(LakeType.LONG)));

    assertThat(read).isEqualTo(live);
    assertThat(copied).isEqualTo(live);
  }
}
