package io.lakeferry.sink.work;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.common.row.CellWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

class RowListTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 3, 200})
  void anyRowsOfInterleavedListsComeBack(int lists, @TempDir Path folder) {
    try (WorkDir dir = new WorkDir(folder, Long.MAX_VALUE)) {
      try (RowFile file = new RowFile(dir)) {
        new MemoryBudget(20 << 20).run("t", 0, () -> fillAndRead(file, lists));
      }
      assertThat(dir.usedBytes()).isZero();
    }
  }

  private static void fillAndRead(RowFile file, int count) {
    Random random = new Random(count);
    List<RowList> lists = Stream.generate(file::newList).limit(count).toList();
    List<List<String>> rows = Stream.<List<String>>generate(ArrayList::new).limit(count).toList();
    CellWriter cells = new CellWriter();
    for (int round = 0; round < 4; round++) {
      for (int i = 0; i < 10_000; i++) {
        int list = random.nextInt(count);
        String row = i + "x".repeat(random.nextInt(random.nextInt(500) == 0 ? 200_000 : 60));
        cells.clear();
        cells.writeString(row);
        lists.get(list).add(cells);
        rows.get(list).add(row);
      }
      file.flush();
      for (int list = 0; list < count; list++) {
        assertReads(lists.get(list), rows.get(list), random, 1 << (3 * round));
      }
    }
  }

  private static void assertReads(RowList list, List<String> rows, Random random, int oneIn) {
    RoaringBitmap wanted = new RoaringBitmap();
    List<String> expected = new ArrayList<>();
    for (int position = 0; position < rows.size(); position++) {
      if (random.nextInt(oneIn) == 0) {
        wanted.add(position);
        expected.add(position + " " + rows.get(position));
      }
    }
    List<String> found = new ArrayList<>();
    list.read(wanted, (position, cells) -> found.add(position + " " + cells.readString()));
    assertThat(found.equals(expected)).isTrue();
  }
}
