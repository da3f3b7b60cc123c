package io.lakeferry.source.jdbc;

import io.lakeferry.common.chunk.ChunkPlan;
import io.lakeferry.common.chunk.ChunkSizing;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Walks ordered columns with one short query for each boundary, to their end whatever was
 * estimated.
 */
public final class KeyWalk {
  /** Plans are stored with the offsets. Leaving a boundary out only joins two chunks. */
  private static final int LONGEST_BOUNDARY = 4096;

  private KeyWalk() {}

  /** One query of the walk. */
  @FunctionalInterface
  public interface Step {
    /**
     * The values of the row that follows so many skipped rows, if there is one.
     *
     * @param after only strictly greater rows count, so that a run of equal values cannot hold the
     *     walk in place; if empty, all rows count whose first column is not NULL
     */
    Optional<List<String>> skip(List<String> after, long rows) throws SQLException;
  }

  /** The boundaries of chunks that are as large as if so many rows made so many chunks. */
  public static List<List<String>> boundaries(long rows, int count, Step query)
      throws SQLException {
    long step = Math.max(1, (rows + count - 1) / count);
    List<List<String>> boundaries = new ArrayList<>();
    Optional<List<String>> next = count == 1 ? Optional.empty() : query.skip(List.of(), step);
    while (next.isPresent()) {
      if (next.get().stream().mapToInt(String::length).sum() <= LONGEST_BOUNDARY) {
        boundaries.add(next.get());
      }
      if (boundaries.size() + 2 > ChunkSizing.MAX_CHUNKS) {
        ChunkPlan sofar = new ChunkPlan(ChunkRules.NEXT_QUERY, List.of(), boundaries, false);
        boundaries = new ArrayList<>(sofar.halved().boundaries());
        step *= 2;
      }
      next = query.skip(next.get(), step - 1);
    }
    return boundaries;
  }
}
