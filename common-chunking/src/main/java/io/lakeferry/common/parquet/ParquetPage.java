package io.lakeferry.common.parquet;

import java.util.List;

/**
 * This is one compressed page of a column chunk, with all that its header in a file will say.
 *
 * @param values a dictionary's entries, or else the values and NULLs
 * @param compressed in pieces, so that a huge value is never held twice
 */
public record ParquetPage(
    Content content,
    int values,
    int rows,
    PageStatistics statistics,
    int plainBytes,
    List<byte[]> compressed) {
  /** What follows a page's levels. Pages store the position in this list, so it only grows. */
  public enum Content {
    /** The values themselves. */
    PLAIN,
    /** The values' places in the chunk's dictionary. */
    IDS,
    /** The dictionary, which has no levels and is its chunk's first page. */
    DICTIONARY
  }

  public int compressedBytes() {
    return compressed.stream().mapToInt(piece -> piece.length).sum();
  }
}
