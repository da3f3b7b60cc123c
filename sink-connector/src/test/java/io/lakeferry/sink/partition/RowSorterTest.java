package io.lakeferry.sink.partition;

import static io.lakeferry.sink.lake.TestRows.cells;
import static io.lakeferry.sink.lake.TestRows.keyed;
import static io.lakeferry.sink.lake.TestRows.optional;
import static io.lakeferry.sink.lake.TestRows.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.sink.lake.LakeFixture;
import io.lakeferry.sink.lake.TestRows;
import io.lakeferry.sink.work.WorkDir;
import io.lakeferry.sink.work.WorkDirFullException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowSorterTest {
  private static final TableSchema SCHEMA =
      keyed(
          required("n", LakeType.INT), required("p", LakeType.INT), required("c", LakeType.STRING));
  private static final Partitioning SHAPE = Partitioning.parse("p", "c");

  @TempDir private Path folder;

  private static SortableRow place(TableSchema schema, Partitioning shape, Object... row) {
    CellWriter out = new CellWriter();
    out.writeRow(schema, row);
    return new RowPartitioner("t", shape, schema.columns())
        .withSortKey(new CellReader(out.toByteArray()), 7);
  }

  private List<Path> runs() {
    return LakeFixture.filesUnder(folder).stream()
        .filter(file -> file.getFileName().toString().startsWith("sort"))
        .toList();
  }

  /** The least memory takes many passes, and the most never spills. */
  @ParameterizedTest
  @CsvSource({"2000, false", "2000, true", "200000, false", "200000, true", "20000000, false"})
  void sortsStablyWhateverTheMemory(int memory, boolean compressed) {
    Random random = new Random(memory);
    List<Object[]> rows =
        IntStream.range(0, 10_000)
            .mapToObj(n -> cells(n, random.nextInt(20) - 10, "v" + random.nextInt(100)))
            .toList();
    List<Object[]> sorted = new ArrayList<>();
    List<SortableRow> firsts = new ArrayList<>();
    try (WorkDir workDir = new WorkDir(folder, Long.MAX_VALUE);
        RowSorter sorter = new RowSorter(workDir, memory)) {
      workDir.reserve(compressed ? Long.MAX_VALUE / 2 : 0);
      assertThat(workDir.hasAmpleRoom()).isNotEqualTo(compressed);
      rows.forEach(row -> sorter.add(place(SCHEMA, SHAPE, row)));
      assertThat(runs().isEmpty()).isEqualTo(memory == 20_000_000);
      sorter.drain(firsts::add, row -> sorted.add(row.cells().readRow(SCHEMA)));
      assertThat(runs()).isEmpty();
    }
    Comparator<Object[]> order =
        Comparator.<Object[]>comparingInt(row -> (int) row[1])
            .thenComparing(row -> (String) row[2]);
    assertThat(TestRows.rows(sorted))
        .isEqualTo(TestRows.rows(rows.stream().sorted(order).toList()));
    assertThat(firsts).hasSize(20).allMatch(row -> row.tag() == 7);
  }

  @Test
  void aFullWorkDirIsReportedAndLeftEmpty() {
    try (WorkDir workDir = new WorkDir(folder, 5_000)) {
      try (RowSorter sorter = new RowSorter(workDir, 2_000)) {
        assertThatThrownBy(
                () ->
                    IntStream.range(0, 10_000)
                        .forEach(n -> sorter.add(place(SCHEMA, SHAPE, n, n, "v"))))
            .isInstanceOf(WorkDirFullException.class);
      }
      assertThat(runs()).isEmpty();
      workDir.reserve(5_000);
    }
  }

  @Test
  void everyTypeSortsInItsOwnOrderWhateverFollowsIt() {
    BigDecimal huge = new BigDecimal("9".repeat(38));
    Map<LakeType, List<Object>> ascending =
        Map.of(
            LakeType.BOOLEAN,
            Arrays.asList(null, false, true),
            LakeType.LONG,
            Arrays.asList(null, Long.MIN_VALUE, -1L, 0L, 256L, Long.MAX_VALUE),
            LakeType.FLOAT,
            List.of(Float.NEGATIVE_INFINITY, -2f, -1f, -0f, 0f, 1f, Float.NaN),
            LakeType.decimal(38, 0),
            List.of(huge.negate(), BigDecimal.ONE.negate(), BigDecimal.TEN, huge),
            LakeType.STRING,
            Arrays.asList(null, "", "\0", "\0a", "a", "a\0", "ab", "～", "😀"),
            LakeType.BINARY,
            List.of(new byte[0], new byte[] {0, -1}, new byte[] {1}, new byte[] {-1}));
    Partitioning shape = Partitioning.parse("", "v, n");
    ascending.forEach(
        (type, values) -> {
          TableSchema schema = keyed(required("n", LakeType.INT), optional("v", type));
          for (int i = 1; i < values.size(); i++) {
            SortableRow lower = place(schema, shape, Integer.MAX_VALUE, values.get(i - 1));
            SortableRow higher = place(schema, shape, Integer.MIN_VALUE, values.get(i));
            assertThat(SortableRow.compare(lower, higher)).as("%s %d", type, i).isNegative();
          }
        });
  }
}
