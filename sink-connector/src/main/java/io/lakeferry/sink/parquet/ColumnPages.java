package io.lakeferry.sink.parquet;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.ValuesWriter;
import org.apache.parquet.column.values.plain.PlainValuesWriter;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;

/**
 * Encodes one column into compressed pages, a row group at a time. It stands in for Parquet's own
 * column writer, which looks at its size only every so many rows and copies a value up to four
 * times for its dictionary and statistics.
 */
final class ColumnPages {
  private static final int MOST_PAGE_ROWS = 20_000;

  private record Page(
      BytesInput compressed,
      int plainBytes,
      int values,
      int rows,
      Statistics<?> statistics,
      Encoding encoding) {}

  private final ColumnDescriptor column;
  private final ParquetProperties properties;
  private final PageCompressor compressor;
  private final ColumnStatistics statistics;
  private final boolean repeated;
  private final int presentLevel;
  private final int pageLimit;
  private final ValuesWriter repetitions;
  private final ValuesWriter definitions;
  private final List<Page> pages = new ArrayList<>();
  private ValuesWriter groupValues;
  private ValuesWriter values;
  private int pageRows;
  private int pageValues;
  private long pageBytes;
  private long writtenBytes;

  ColumnPages(ColumnDescriptor column, ParquetProperties properties, PageCompressor compressor) {
    this.column = column;
    this.properties = properties;
    this.compressor = compressor;
    this.statistics = new ColumnStatistics(column.getPrimitiveType());
    this.repeated = column.getMaxRepetitionLevel() > 0;
    this.presentLevel = column.getMaxDefinitionLevel();
    this.pageLimit = properties.getPageSizeThreshold();
    this.repetitions = properties.newRepetitionLevelWriter(column);
    this.definitions = properties.newDefinitionLevelWriter(column);
    this.groupValues = newValuesWriter();
    this.values = groupValues;
  }

  // A page cannot end inside a list, so there would be no way to keep a huge element out of the
  // dictionary.
  private ValuesWriter newValuesWriter() {
    boolean variableLength =
        column.getPrimitiveType().getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.BINARY;
    return repeated && variableLength ? newPlainWriter() : properties.newValuesWriter(column);
  }

  private ValuesWriter newPlainWriter() {
    return new PlainValuesWriter(
        properties.getInitialSlabSize(), pageLimit, properties.getAllocator());
  }

  PrimitiveType type() {
    return column.getPrimitiveType();
  }

  int presentLevel() {
    return presentLevel;
  }

  void startRow() throws IOException {
    if (pageRows == MOST_PAGE_ROWS || pageBytes >= pageLimit) {
      endPage();
    }
    pageRows++;
  }

  /** In a list, precedes each element, or the NULL that stands for a list without any. */
  void repeat(boolean first) {
    repetitions.writeInteger(first ? 0 : 1);
  }

  void writeNull(int definitionLevel) {
    definitions.writeInteger(definitionLevel);
    pageValues++;
    // Outside a list, a page's NULLs take a bit each at most.
    pageBytes += repeated ? 1 : 0;
    statistics.addNull();
  }

  void writeBoolean(boolean value) {
    present(1);
    values.writeBoolean(value);
    statistics.addLong(value ? 1 : 0);
  }

  void writeInt(int value) {
    present(Integer.BYTES);
    values.writeInteger(value);
    statistics.addLong(value);
  }

  void writeLong(long value) {
    present(Long.BYTES);
    values.writeLong(value);
    statistics.addLong(value);
  }

  void writeFloat(float value) {
    present(Float.BYTES);
    values.writeFloat(value);
    statistics.addDouble(value);
  }

  void writeDouble(double value) {
    present(Double.BYTES);
    values.writeDouble(value);
    statistics.addDouble(value);
  }

  void writeFixed(Binary value) {
    present(value.length());
    values.writeBytes(value);
    statistics.addFixed(value);
  }

  void writeBytes(byte[] bytes, int offset, int length) throws IOException {
    if (length > pageLimit && !repeated) {
      writeAsPage(bytes, offset, length);
    } else {
      present(Integer.BYTES + length);
      values.writeBytes(Binary.fromReusedByteArray(bytes, offset, length));
      statistics.addBytes(bytes, offset, offset + length);
    }
  }

  /** Compresses a large value from where it lies. */
  private void writeAsPage(byte[] bytes, int offset, int length) throws IOException {
    pageRows--;
    endPage();
    // Readers expect no dictionary page after a plain one.
    if (values == groupValues) {
      values = newPlainWriter();
    }
    pageRows++;
    present(0);
    statistics.addBytes(bytes, offset, offset + length);
    addPage(
        BytesInput.concat(BytesInput.fromInt(length), BytesInput.from(bytes, offset, length)),
        Encoding.PLAIN);
  }

  private void present(int bytes) {
    if (presentLevel > 0) {
      definitions.writeInteger(presentLevel);
    }
    pageValues++;
    pageBytes += bytes;
  }

  private void endPage() throws IOException {
    if (pageValues > 0) {
      // Taking the bytes is what makes the writer settle on an encoding.
      BytesInput encoded = values.getBytes();
      addPage(encoded, values.getEncoding());
      values.reset();
    }
  }

  private void addPage(BytesInput encoded, Encoding encoding) throws IOException {
    BytesInput page = BytesInput.concat(repetitions.getBytes(), definitions.getBytes(), encoded);
    pages.add(
        new Page(
            compressor.compress(page),
            Math.toIntExact(page.size()),
            pageValues,
            pageRows,
            statistics.endPage(),
            encoding));
    repetitions.reset();
    definitions.reset();
    pageRows = 0;
    pageValues = 0;
    pageBytes = 0;
  }

  /** Writes this column's part of the row group, and starts on the next. */
  void writeChunk(ParquetFileWriter file) throws IOException {
    endPage();
    long start = file.getPos();
    file.startColumn(column, pages.stream().mapToLong(Page::values).sum(), compressor.codec());
    DictionaryPage dictionary = groupValues.toDictPageAndClose();
    if (dictionary != null) {
      file.writeDictionaryPage(
          new DictionaryPage(
              compressor.compress(dictionary.getBytes()),
              dictionary.getUncompressedSize(),
              dictionary.getDictionarySize(),
              dictionary.getEncoding()));
    }
    for (Page page : pages) {
      file.writeDataPage(
          page.values(),
          page.plainBytes(),
          page.compressed(),
          page.statistics(),
          page.rows(),
          repetitions.getEncoding(),
          definitions.getEncoding(),
          page.encoding());
    }
    file.endColumn();
    writtenBytes += file.getPos() - start;
    pages.clear();
    groupValues = newValuesWriter();
    values = groupValues;
  }

  ColumnStatistics statistics() {
    return statistics;
  }

  long writtenBytes() {
    return writtenBytes;
  }
}
