package io.lakeferry.source.postgres.load;

import io.lakeferry.common.chunk.ChunkPlan;
import io.lakeferry.source.jdbc.ChunkRules;
import java.util.List;
import java.util.stream.IntStream;

/** Splits by physical position. A chunk is the same range of blocks in every partition. */
final class CtidSplitter {
  private CtidSplitter() {}

  static ChunkPlan split(TableSize size, int count) {
    long longest = size.blocks().stream().mapToLong(Long::longValue).max().orElse(0);
    long total = size.blocksBefore(longest);
    List<List<String>> boundaries =
        IntStream.range(1, count)
            .mapToLong(i -> firstBlockAfter(size, total * i / count, longest))
            .filter(block -> block > 0 && block < longest)
            .distinct()
            .mapToObj(block -> List.of("(" + block + ",0)"))
            .toList();
    return new ChunkPlan(ChunkRules.CTID, List.of("ctid"), boundaries, false);
  }

  /** Partitions differ in length, so equal shares of all blocks are unequal ranges. */
  private static long firstBlockAfter(TableSize size, long share, long longest) {
    long low = 0;
    long high = longest;
    while (low < high) {
      long middle = (low + high) / 2;
      if (size.blocksBefore(middle) < share) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
