package io.lakeferry.sink.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.BatchObjects;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.ChangeCodec;
import io.lakeferry.common.row.RowKey;
import io.lakeferry.sink.work.WorkDir;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

class IndexedRowsTest {
  private final List<Segment> segments = new ArrayList<>();
  private WorkDir workDir;
  private IndexedRows<Segment> rows;

  private record Key(Column column) implements StoredColumn {
    @Override
    public Object id() {
      return 1;
    }
  }

  /** It has no rows but those that its function gives, and counts how many it has handed over. */
  private static final class Segment extends RowSegment {
    private final int size;
    private final IntFunction<Object> keys;
    private long scanned;
    private int scannable = Integer.MAX_VALUE;

    Segment(int size, IntFunction<Object> keys) {
      this.size = size;
      this.keys = keys;
    }

    @Override
    public long rowCount() {
      return size;
    }

    @Override
    public void read(
        List<? extends StoredColumn> columns, RoaringBitmap positions, RowConsumer taker) {
      assertThat(scannable).isLessThan(size);
      for (int row : positions) {
        CellWriter cell = new CellWriter();
        cell.writeCell(columns.get(0).column().type(), keys.apply(row));
        taker.accept(row, cell.reader());
      }
    }

    @Override
    public boolean scan(
        List<? extends StoredColumn> columns, long from, ObjIntConsumer<ColumnBatch> batches) {
      ColumnBatch batch =
          new ColumnBatch(new TableSchema(List.of(columns.get(0).column()), List.of()));
      for (int first = (int) from / 10_000 * 10_000; first < size; first += batch.size()) {
        if (first >= scannable) {
          return false;
        }
        batch.clear();
        for (int row = first; row < Math.min(size, first + 3000); row++) {
          BatchObjects.append(batch.column(0), keys.apply(row));
          batch.endRow();
        }
        scanned += batch.size();
        batches.accept(batch, first);
      }
      return true;
    }
  }

  @BeforeEach
  void open(@TempDir Path folder) {
    workDir = new WorkDir(folder, 1L << 40);
    rows =
        new IndexedRows<>(workDir) {
          @Override
          public List<Segment> all() {
            return segments;
          }
        };
  }

  @AfterEach
  void close() {
    rows.close();
    workDir.close();
  }

  @Test
  void keysThatCountUpNeedNoEntriesAndAreReadOnce() {
    segments.add(new Segment(1_000_000, row -> row - 500_000L));
    segments.add(new Segment(200, row -> row + 7L));
    assertThat(find(LakeType.LONG, 9L, -500_000L, 499_999L, 500_000L))
        .containsExactlyInAnyOrder("9 0 500009", "9 1 2", "-500000 0 0", "499999 0 999999");
    segments.get(0).delete(500_009);
    assertThat(find(LakeType.LONG, 9L, null)).containsExactly("9 1 2");
    assertThat(workDir.usedBytes()).isZero();
    assertThat(segments.get(0).scanned).isEqualTo(1_000_000);
  }

  @Test
  void keysThatMostlyAscendAreFoundWhateverTheirGaps() {
    Random random = new Random(1);
    long[] keys = new long[60_000];
    for (int row = 1; row < keys.length; row++) {
      keys[row] =
          keys[row - 1]
              + (random.nextInt(300) == 0
                  ? random.nextInt(9000) - 5000
                  : 1 + random.nextInt(1 + row / 3000));
    }
    segments.add(new Segment(keys.length, row -> keys[row]));
    Set<Long> wanted =
        random
            .ints(20_000, 0, keys.length)
            .mapToObj(row -> keys[row] + random.nextInt(2))
            .collect(Collectors.toSet());

    assertThat(find(LakeType.LONG, wanted.toArray()).stream().sorted().toList())
        .isEqualTo(
            IntStream.range(0, keys.length)
                .filter(row -> wanted.contains(keys[row]))
                .mapToObj(row -> keys[row] + " 0 " + row)
                .sorted()
                .toList());
    assertThat(workDir.usedBytes()).isLessThan(keys.length * 4L);
  }

  @Test
  void aStretchHasGapsAndEndsAtNullsAndTheLargestKey() {
    segments.add(
        new Segment(
            900, row -> row == 100 ? null : (Object) (Long.MAX_VALUE - 500 + row + row / 300)));
    assertThat(
            find(
                LakeType.LONG,
                Long.MAX_VALUE - 400,
                Long.MAX_VALUE - 200,
                null,
                Long.MAX_VALUE,
                Long.MIN_VALUE))
        .containsExactlyInAnyOrder(
            "null 0 100", Long.MAX_VALUE + " 0 499", Long.MIN_VALUE + " 0 500");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 100_000, 280_000})
  void aScanThatStopsEarlyStillFindsEachRowOnce(int scannable) {
    segments.add(new Segment(300_000, row -> row * 3100L));
    segments.get(0).scannable = scannable;
    for (int search = 0; search < 3; search++) {
      assertThat(find(LakeType.LONG, 0L, 260_000 * 3100L, 299_999 * 3100L))
          .containsExactlyInAnyOrder("0 0 0", "806000000 0 260000", "929996900 0 299999");
    }
  }

  static Stream<Arguments> scatteredKeys() {
    return Stream.of(
        Arguments.of(LakeType.LONG, (IntFunction<Object>) row -> row * 3100L),
        Arguments.of(LakeType.STRING, (IntFunction<Object>) row -> "key " + row),
        Arguments.of(
            LakeType.decimal(30, 0),
            (IntFunction<Object>)
                row ->
                    BigDecimal.valueOf(row)
                        .multiply(BigDecimal.TEN.pow(row % 1000 == 1 ? 20 : 0))));
  }

  @ParameterizedTest
  @MethodSource("scatteredKeys")
  void everySearchFindsAllWhileTheIndexGrowsOverSeveral(LakeType type, IntFunction<Object> keys) {
    Segment segment = new Segment(700_000, keys);
    segments.add(segment);
    segment.delete(650_000);
    List<Long> indexBytes = new ArrayList<>();
    for (int search = 0; search < 4; search++) {
      long before = segment.scanned;
      int[] live = {0, 251_999, 252_000, 600_001, 699_999};
      Object[] wanted =
          IntStream.concat(IntStream.of(live), IntStream.of(650_000, 700_000))
              .mapToObj(keys)
              .toArray();
      assertThat(find(type, wanted))
          .containsExactlyInAnyOrderElementsOf(
              IntStream.of(live).mapToObj(row -> keys.apply(row) + " 0 " + row).toList());
      assertThat(segment.scanned > before).isEqualTo(search < 3);
      indexBytes.add(workDir.usedBytes());
    }
    assertThat(indexBytes.get(0)).isLessThan(indexBytes.get(3) / 2);
  }

  /** Each match is its key, its segment and its position. */
  private List<String> find(LakeType type, Object... wanted) {
    Column column = new Column("id", type, true);
    ChangeCodec codec = new ChangeCodec(new TableSchema(List.of(column), List.of("id")));
    Map<RowKey, Object> keys = new HashMap<>();
    Stream.of(wanted).forEach(key -> keys.put(codec.key(new Object[] {key}), key));
    List<String> found = new ArrayList<>();
    rows.find(
        List.of(new Key(column)),
        keys.keySet(),
        (key, segment, position) ->
            found.add(keys.get(key) + " " + segments.indexOf(segment) + " " + position));
    return found;
  }
}
