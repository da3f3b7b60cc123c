package io.lakeferry.common.chunk;

/**
 * Decides how many chunks a table gets.
 *
 * @param rowsPerChunk the user's choice, or 0 to derive it from the readers
 * @param maxBytes the most that a chunk should hold
 * @param exactFactor whether the user chose the chunks for each reader, which is otherwise their
 *     limit
 */
public record ChunkSizing(
    long rowsPerChunk, long maxBytes, int readers, int chunksPerReader, boolean exactFactor) {
  /** Each chunk has an offset of its own, which the offsets API lists and tasks poll. */
  public static final int MAX_CHUNKS = 10_000;

  /** Below this, a query's round trips cost more than reading in parallel gains. */
  private static final long MIN_BYTES = 4L << 20;

  /** A row group ends with its chunk, and smaller ones make for larger files. */
  private static final long GOOD_BYTES = 128L << 20;

  /** The number of chunks for a table of about this size; at least one. */
  public int chunkCount(long rows, long bytes) {
    long wanted =
        rowsPerChunk > 0
            ? divideUp(rows, rowsPerChunk)
            : Math.min(readers * perReader(bytes), bytes / MIN_BYTES);
    long count = Math.min(Math.max(wanted, divideUp(bytes, maxBytes)), rows);
    return (int) Math.max(1, Math.min(MAX_CHUNKS, count));
  }

  private long perReader(long bytes) {
    return exactFactor
        ? chunksPerReader
        : Math.max(1, Math.min(chunksPerReader, bytes / GOOD_BYTES / readers));
  }

  /** The same for so many of a table's rows, which are taken to be of its usual size. */
  public int chunkCount(long selected, long tableRows, long tableBytes) {
    return chunkCount(
        selected, selected * (tableBytes / Math.max(1, Math.max(selected, tableRows))));
  }

  private static long divideUp(long amount, long size) {
    return -Math.floorDiv(-amount, size);
  }
}
