package io.lakeferry.common.chunk;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChunkTest {
  @Property(seed = "1", tries = 500)
  void everyKeyIsInExactlyOneChunkWhateverTheStatisticsSaid(
      @ForAll long min,
      @ForAll long max,
      @ForAll @IntRange(min = 1, max = 60) int count,
      @ForAll long key,
      @ForAll boolean halve) {
    List<BigInteger> bounds =
        ChunkPlan.evenBoundaries(BigInteger.valueOf(min), BigInteger.valueOf(max), count);
    ChunkPlan full =
        new ChunkPlan(
            "numeric_range",
            List.of("id"),
            bounds.stream().map(b -> List.of(b.toString())).toList(),
            true);
    ChunkPlan plan = halve ? full.halved() : full;

    assertThat(bounds).isSorted().doesNotHaveDuplicates().hasSizeLessThan(count);
    List<Long> keys = new ArrayList<>(Arrays.asList(key, min, max, null));
    bounds.forEach(bound -> keys.addAll(List.of(bound.longValue() - 1, bound.longValue())));
    for (Long probe : keys) {
      assertThat(IntStream.range(0, plan.size()).filter(i -> holds(plan.chunk(i), probe)).count())
          .as("key %s", probe)
          .isOne();
    }
  }

  /** As SQL has it: no comparison with NULL is true. */
  private static boolean holds(Chunk chunk, Long key) {
    if (chunk.nulls()) {
      return key == null;
    }
    return chunk.lower().stream().allMatch(bound -> key != null && key >= Long.parseLong(bound))
        && chunk.upper().stream().allMatch(bound -> key != null && key < Long.parseLong(bound));
  }

  @ParameterizedTest
  @CsvSource({
    "0, 0, 0, 1",
    "0, 3, 8192, 1",
    "0, 100000, 16777216, 4",
    "0, 10000000, 2000000000, 40",
    "0, 1000000000, 107374182400, 100",
    "1000, 10500, 8192, 11",
    "1, 1000000, 8192, 10000"
  })
  void theChunkCountFollowsRowsAndBytes(long rowsPerChunk, long rows, long bytes, int expected) {
    assertThat(new ChunkSizing(rowsPerChunk, 1L << 30, 5, 8, true).chunkCount(rows, bytes))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"8, 2", "100, 5", "1279, 5", "1280, 10", "20000, 40"})
  void byDefaultAReaderGetsSeveralChunksOnlyIfTheyAreLarge(long megabytes, int chunks) {
    assertThat(new ChunkSizing(0, 1L << 30, 5, 8, false).chunkCount(1_000_000, megabytes << 20))
        .isEqualTo(chunks);
  }
}
