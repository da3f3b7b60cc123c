package io.lakeferry.common.parquet;

import io.lakeferry.common.batch.ColumnVector;
import io.lakeferry.common.model.LakeType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * The column pages hold one column's compressed Parquet pages until their row group ends. They
 * stand in for Parquet's own column writer, which looks at its size only every so many rows, copies
 * a value up to four times, and takes several times as long.
 */
final class ColumnPages {
  static final int MAX_PAGE_ROWS = 20_000;

  private final ColumnStorage storage;
  private final PageCompressor compressor;
  private final PageLevels repetitions;
  private final PageLevels definitions;
  private final PageValueEncoder values;
  private final List<ParquetPage> pages = new ArrayList<>();
  private int pageLimit;
  private int pageRows;
  private int pageNulls;
  private int largestPageBytes;

  ColumnPages(ColumnStorage storage, LakeType valueType, PageCompressor compressor) {
    this.storage = storage;
    this.compressor = compressor;
    this.pageLimit = compressor.pageBytes();
    this.repetitions = new PageLevels(storage.repeated() ? 1 : 0);
    this.definitions = new PageLevels(storage.presentLevel());
    this.values =
        storage.holdsNumbers()
            ? new PageNumbers(storage, compressor)
            : new PageBytes(storage, valueType, compressor);
  }

  void startRow() {
    endPageIfFull();
    pageRows++;
  }

  private void endPageIfFull() {
    // Outside a list, a page's NULLs take a bit each at most.
    if (pageRows == MAX_PAGE_ROWS
        || values.bytes() + (storage.repeated() ? pageNulls : 0) >= pageLimit) {
      endPage();
    }
  }

  /** In a list, precedes each element, or the NULL that stands for a list without any. */
  void repeat(boolean first) {
    repetitions.add(first ? 0 : 1, 1);
  }

  void writeNull(int definitionLevel) {
    definitions.add(definitionLevel, 1);
    pageNulls++;
  }

  /** Writes whole rows that are NULL. */
  void writeNullRows(long rows) {
    for (long left = rows; left > 0; ) {
      endPageIfFull();
      int count = (int) Math.min(left, MAX_PAGE_ROWS - pageRows);
      repetitions.add(0, count);
      definitions.add(0, count);
      pageNulls += count;
      pageRows += count;
      left -= count;
    }
  }

  /** Takes a number as a vector holds it. */
  void writeNumber(long bits) {
    definitions.add(storage.presentLevel(), 1);
    ((PageNumbers) values).add(bits);
  }

  /** Writes whole rows of a column of numbers that is not a list. */
  void writeNumberRows(ColumnVector vector, int rows) {
    PageNumbers numbers = (PageNumbers) values;
    for (int from = 0; from < rows; ) {
      endPageIfFull();
      int room =
          Math.min(
              MAX_PAGE_ROWS - pageRows, (pageLimit - numbers.bytes() - 1) / numbers.width() + 1);
      int to = Math.min(rows, from + room);
      endRows(vector, from, to, numbers.add(vector, from, to));
      from = to;
    }
  }

  /** Writes whole rows of a column of text or binary values that is not a list. */
  void writeByteRows(ColumnVector vector, int rows) {
    PageBytes bytes = (PageBytes) values;
    for (int from = 0; from < rows; ) {
      endPageIfFull();
      int end = Math.min(rows, from + MAX_PAGE_ROWS - pageRows);
      int before = bytes.count;
      int row = from;
      for (; row < end && bytes.bytes() < pageLimit; row++) {
        if (vector.hasValue(row)) {
          if (vector.length(row) > pageLimit) {
            break;
          }
          bytes.add(vector.bytes(), vector.start(row), vector.length(row));
        }
      }
      if (row == from) {
        writeAsPage(vector.bytes(), vector.start(row), vector.length(row));
        from++;
      } else {
        endRows(vector, from, row, bytes.count - before);
        from = row;
      }
    }
  }

  private void endRows(ColumnVector vector, int from, int to, int present) {
    if (present == to - from || present == 0) {
      definitions.add(present == 0 ? 0 : storage.presentLevel(), to - from);
    } else {
      definitions.addPresence(vector, from, to);
    }
    pageNulls += to - from - present;
    pageRows += to - from;
  }

  void writeBytes(byte[] bytes, int offset, int length) {
    definitions.add(storage.presentLevel(), 1);
    ((PageBytes) values).add(bytes, offset, length);
  }

  /** Rows that all have this value, in about the time of one. The column is a required one. */
  void writeCopies(byte[] value, int rows) {
    endPage();
    ((PageBytes) values).add(value, 0, value.length);
    PageValueEncoder.EncodedValues copies = values.endPageOfCopies(rows);
    values.clear();
    if (copies != null) {
      pageRows = rows;
      addPage(copies.content(), rows, copies.statistics(), copies.bytes());
      return;
    }
    for (int row = 0; row < rows; row++) {
      startRow();
      writeBytes(value, 0, value.length);
    }
  }

  /** Compresses a large value from where it lies. */
  private void writeAsPage(byte[] bytes, int offset, int length) {
    endPage();
    values.leaveDictionary();
    pageRows = 1;
    definitions.add(storage.presentLevel(), 1);
    addPage(
        ParquetPage.Content.PLAIN,
        1,
        ((PageBytes) values).statisticsOf(bytes, offset, length),
        lengthPrefix(length),
        ByteBuffer.wrap(bytes, offset, length));
  }

  private static ByteBuffer lengthPrefix(int length) {
    return ByteBuffer.allocate(Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN).putInt(0, length);
  }

  private void endPage() {
    if (pageRows > 0) {
      PageValueEncoder.EncodedValues encoded = values.endPage(pageNulls);
      addPage(encoded.content(), values.count + pageNulls, encoded.statistics(), encoded.bytes());
      values.clear();
    }
  }

  private void addPage(
      ParquetPage.Content content,
      int valueCount,
      PageStatistics statistics,
      ByteBuffer... encoded) {
    List<ByteBuffer> parts = new ArrayList<>();
    repetitions.endPage(parts);
    definitions.endPage(parts);
    parts.addAll(List.of(encoded));
    ParquetPage page = compressor.page(content, valueCount, pageRows, statistics, parts);
    pages.add(page);
    largestPageBytes = Math.max(largestPageBytes, page.plainBytes());
    repetitions.bytes.clear();
    definitions.bytes.clear();
    pageLimit = compressor.pageBytes();
    pageRows = 0;
    pageNulls = 0;
  }

  /** The size, before compression, of the chunk's largest page so far. */
  int largestPageBytes() {
    return largestPageBytes;
  }

  /** Returns this column's part of the row group, and starts on the next. */
  List<ParquetPage> endChunk() {
    endPage();
    ParquetPage dictionary = values.endChunk();
    if (dictionary != null) {
      pages.add(0, dictionary);
    }
    List<ParquetPage> chunk = List.copyOf(pages);
    pages.clear();
    largestPageBytes = 0;
    return chunk;
  }

  /**
   * The levels are one page's repetition or definition levels. A column without any stores none.
   */
  private static final class PageLevels {
    private final int highest;
    private final PageBuffer bytes = new PageBuffer();
    private final HybridEncoder encoder;
    private int runLevel;
    private int run;

    PageLevels(int highest) {
      this.highest = highest;
      this.encoder = new HybridEncoder(bytes, HybridEncoder.widthOf(highest));
    }

    /** Most levels are like the one before, so those are only counted. */
    void add(int level, int count) {
      if (level != runLevel) {
        endRun();
        runLevel = level;
      }
      run += count;
    }

    /** Adds 1 for each of these rows that has a value, and 0 for the others. */
    void addPresence(ColumnVector vector, int from, int to) {
      endRun();
      for (int row = from; row < to; row++) {
        encoder.add(vector.hasValue(row) ? 1 : 0);
      }
    }

    private void endRun() {
      encoder.addRun(runLevel, run);
      run = 0;
    }

    void endPage(List<ByteBuffer> parts) {
      endRun();
      encoder.finish();
      if (highest > 0) {
        parts.add(lengthPrefix(bytes.size()));
        parts.add(bytes.view());
      }
    }
  }
}
