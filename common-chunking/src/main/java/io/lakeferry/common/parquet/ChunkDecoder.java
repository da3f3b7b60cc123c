package io.lakeferry.common.parquet;

import io.lakeferry.common.batch.ColumnVector;
import io.lakeferry.common.row.MalformedDataException;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * The chunk decoder turns the pages of one column chunk into vectors, and holds one page at a time.
 * It trusts nothing in them, and throws a {@link MalformedDataException} for what no encoder
 * writes.
 */
public final class ChunkDecoder {
  /** So many levels are decoded at once. */
  private static final int STEP = 1024;

  /** A page after decompression. */
  @SuppressWarnings("ArrayRecordComponent") // A buffer that is passed on, never compared.
  public record PlainPage(ParquetPage.Content content, int values, byte[] bytes) {}

  /** The budget bounds the heap that one batch's vectors take. */
  public static final class Budget {
    private long left;

    public Budget(long bytes) {
      this.left = bytes;
    }

    public boolean isOverdrawn() {
      return left < 0;
    }

    void spend(long bytes) {
      left -= bytes;
      if (left < 0) {
        throw new MalformedDataException("its rows are larger than any page's");
      }
    }
  }

  private final ColumnStorage storage;
  private final Iterator<PlainPage> pages;
  private final boolean allNull;
  private final PageValueDecoder values;
  private @Nullable HybridDecoder repetitionRuns;
  private @Nullable HybridDecoder definitionRuns;
  private final int[] repetitions;
  private final int[] definitions = new int[STEP];
  private int leftInPage;

  // These are the levels that have been decoded, and the next of them and of their values.
  private int levels;
  private int nextLevel;
  private int nextValue;
  private boolean allPresent;

  /** The pages are of Parquet's first format. Without any, every row is NULL. */
  public ChunkDecoder(ColumnStorage storage, Iterator<PlainPage> pages) {
    this.storage = storage;
    this.pages = pages;
    this.allNull = !pages.hasNext();
    this.values = new PageValueDecoder(storage);
    this.repetitions = new int[storage.repeated() ? STEP : 0];
  }

  static ChunkDecoder of(ColumnChunk chunk) {
    Iterator<ParquetPage> compressed = chunk.pages().iterator();
    // A stream's iterator would decompress the next page only to say that there is one.
    return new ChunkDecoder(
        ColumnStorage.of(chunk.column()),
        new Iterator<>() {
          @Override
          public boolean hasNext() {
            return compressed.hasNext();
          }

          @Override
          public PlainPage next() {
            ParquetPage page = compressed.next();
            return new PlainPage(
                page.content(),
                page.values(),
                Zstandard.expand(page.compressed(), page.plainBytes()));
          }
        });
  }

  /** Appends the next rows to an empty vector, but for the NULLs at their end. */
  public void read(int rows, ColumnVector to, Budget budget) {
    for (int row = 0; row < rows && !allNull; ) {
      if (nextLevel == levels) {
        decodeLevels();
      }
      row += storage.repeated() ? readList(row, to, budget) : readRun(row, rows, to, budget);
    }
  }

  /** Reads rows as long as they all have a value or all lack one, and returns their number. */
  private int readRun(int row, int rows, ColumnVector to, Budget budget) {
    int limit = Math.min(levels, nextLevel + rows - row);
    int level = definitions[nextLevel];
    int end = allPresent ? limit : nextLevel;
    while (end < limit && definitions[end] == level) {
      end++;
    }
    int count = end - nextLevel;
    if (level == storage.presentLevel()) {
      padTo(row, to, budget);
      values.append(nextValue, nextValue + count, to, budget);
      nextValue += count;
    }
    nextLevel = end;
    return count;
  }

  private int readList(int row, ColumnVector to, Budget budget) {
    int present = storage.presentLevel();
    if (definitions[nextLevel] < present - 1) {
      if (definitions[nextLevel++] == present - 2) {
        padTo(row, to, budget);
        to.endList();
      }
      return 1;
    }
    padTo(row, to, budget);
    do {
      if (definitions[nextLevel++] == present) {
        values.append(nextValue, ++nextValue, to.elements(), budget);
      } else {
        padTo(to.elements().size() + 1, to.elements(), budget);
      }
      if (nextLevel == levels && leftInPage > 0) {
        decodeLevels();
      }
    } while (nextLevel < levels && repetitions[nextLevel] > 0);
    to.endList();
    return 1;
  }

  private static void padTo(int rows, ColumnVector vector, Budget budget) {
    budget.spend((long) Long.BYTES * (rows - vector.size()));
    vector.padTo(rows);
  }

  private void decodeLevels() {
    while (leftInPage == 0) {
      beginPage();
    }
    levels = Math.min(STEP, leftInPage);
    leftInPage -= levels;
    nextLevel = 0;
    nextValue = 0;
    if (repetitionRuns != null) {
      repetitionRuns.read(repetitions, levels);
    }
    int present = levels;
    if (definitionRuns != null) {
      definitionRuns.read(definitions, levels);
      for (int i = 0; i < levels; i++) {
        present -= definitions[i] == storage.presentLevel() ? 0 : 1;
      }
    }
    allPresent = present == levels;
    values.advance(present);
  }

  private void beginPage() {
    if (!pages.hasNext()) {
      throw new MalformedDataException("a column has fewer rows than its row group");
    }
    PlainPage page = pages.next();
    if (page.content == ParquetPage.Content.DICTIONARY) {
      values.setDictionary(page.bytes, page.values);
      return;
    }
    int start = 0;
    if (storage.repeated()) {
      int end = endOfLevels(page.bytes, start);
      repetitionRuns = new HybridDecoder(page.bytes, start + Integer.BYTES, end, 1);
      start = end;
    }
    if (storage.presentLevel() > 0) {
      int end = endOfLevels(page.bytes, start);
      definitionRuns =
          new HybridDecoder(
              page.bytes,
              start + Integer.BYTES,
              end,
              HybridEncoder.widthOf(storage.presentLevel()));
      start = end;
    }
    values.beginPage(page.bytes, start, page.content == ParquetPage.Content.IDS);
    leftInPage = page.values;
  }

  private static int endOfLevels(byte[] page, int start) {
    int room = page.length - start - Integer.BYTES;
    int length = room < 0 ? -1 : (int) PageBuffer.INT.get(page, start);
    if (length < 0 || length > room) {
      throw new MalformedDataException("a page of a column ends too early");
    }
    return start + Integer.BYTES + length;
  }
}
