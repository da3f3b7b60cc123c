package io.lakeferry.common.parquet;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.FieldKind;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.MalformedDataException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * This codec turns a row group into the bytes that payloads carry, and back: a directory that
 * describes its pages, and then the pages. docs/formats.md gives the details.
 */
public final class RowGroupCodec {
  /** The most heap that decoding may need for the dictionary and one page of each column. */
  static final int MAX_OPEN_BYTES = 96 << 20;

  private static final ParquetPage.Content[] CONTENTS = ParquetPage.Content.values();

  private final CellReader directory;
  private final IntFunction<byte[]> next;
  private int rows;
  private int fields;
  private long openBytes;

  private RowGroupCodec(IntFunction<byte[]> next) {
    this.next = next;
    this.directory =
        new CellReader(next.apply(ByteBuffer.wrap(next.apply(Integer.BYTES)).getInt()));
  }

  /** Returns the bytes in pieces, most of which are the group's own arrays. */
  public static List<byte[]> encode(RowGroup group) {
    CellWriter out = new CellWriter();
    out.writeInt(group.batchRows().size());
    group.batchRows().forEach(out::writeInt);
    group.columns().forEach(chunk -> describe(chunk, out));
    List<byte[]> pieces = new ArrayList<>();
    pieces.add(ByteBuffer.allocate(Integer.BYTES).putInt(out.size()).array());
    pieces.add(out.toByteArray());
    group.pages().forEach(page -> pieces.addAll(page.compressed()));
    return pieces;
  }

  @SuppressWarnings("EnumOrdinal") // The page fixture pins the order.
  private static void describe(ColumnChunk chunk, CellWriter out) {
    out.writeInt(chunk.pages().size());
    for (ParquetPage page : chunk.pages()) {
      PageStatistics statistics = page.statistics();
      IntStream.of(
              page.content().ordinal(),
              page.values(),
              page.rows(),
              statistics.nulls(),
              statistics.nans())
          .forEach(out::writeInt);
      out.writeCell(LakeType.BINARY, statistics.min());
      out.writeCell(LakeType.BINARY, statistics.max());
      out.writeInt(page.plainBytes());
      out.writeInt(page.compressedBytes());
    }
    if (chunk.column().type().equals(LakeType.FIELDS)) {
      out.writeInt(chunk.fields().size());
      for (ColumnChunk.FieldChunk field : chunk.fields()) {
        out.writeBytes(field.path());
        out.writeFieldKind(field.kind());
        describe(field.values(), out);
      }
    }
  }

  /**
   * Reads a group, and checks all that can be checked without decompressing its pages.
   *
   * @param next returns so many more bytes, or throws if there are fewer
   * @throws MalformedDataException if it contradicts itself or its schema
   */
  public static RowGroup decode(TableSchema schema, IntFunction<byte[]> next) {
    return new RowGroupCodec(next).readGroup(schema);
  }

  private RowGroup readGroup(TableSchema schema) {
    List<Integer> batchRows = new ArrayList<>();
    for (int left = directory.readLength(); left > 0; left--) {
      int size = directory.readInt();
      require(
          size > 0 && size <= ColumnBatch.MAX_CELLS && size <= Integer.MAX_VALUE - rows,
          "a batch has an impossible size");
      batchRows.add(size);
      rows += size;
    }
    require(rows > 0, "it has no rows");
    List<ColumnChunk> columns = schema.columns().stream().map(this::readChunk).toList();
    directory.checkEnd();
    return new RowGroup(schema, batchRows, columns);
  }

  private ColumnChunk readChunk(Column column) {
    require(!LakeType.FIELDS.equals(column.type().element()), "it has lists of documents");
    ColumnStorage storage = ColumnStorage.of(column);
    List<ParquetPage> pages = new ArrayList<>();
    long pageRows = 0;
    int largest = 0;
    for (int left = directory.readLength(); left > 0; left--) {
      ParquetPage page = readPage(storage);
      boolean dictionary = page.content() == ParquetPage.Content.DICTIONARY;
      require(
          dictionary
              ? pages.isEmpty()
              : page.content() == ParquetPage.Content.PLAIN
                  || (!pages.isEmpty() && pages.get(0).content() == ParquetPage.Content.DICTIONARY),
          "a dictionary is out of place");
      require(
          column.optional() || storage.repeated() || page.statistics().nulls() == 0,
          "a required column has NULLs");
      openBytes += dictionary ? page.plainBytes() : 0;
      largest = Math.max(largest, dictionary ? 0 : page.plainBytes());
      pageRows += page.rows();
      pages.add(page);
    }
    openBytes += largest;
    require(openBytes <= MAX_OPEN_BYTES, "its pages are larger than any source's");
    require(pageRows == rows, "a column has another number of rows than the others");
    return new ColumnChunk(
        column, pages, column.type().equals(LakeType.FIELDS) ? readFields() : List.of());
  }

  private List<ColumnChunk.FieldChunk> readFields() {
    List<ColumnChunk.FieldChunk> chunks = new ArrayList<>();
    for (int left = directory.readLength(); left > 0; left--) {
      require(
          ++fields <= ColumnBatch.MAX_FIELDS,
          "it has more than " + ColumnBatch.MAX_FIELDS + " fields");
      byte[] path = directory.readBytes();
      FieldKind kind = directory.readFieldKind();
      chunks.add(new ColumnChunk.FieldChunk(path, kind, readChunk(ColumnChunk.columnOf(kind))));
    }
    return chunks;
  }

  private ParquetPage readPage(ColumnStorage storage) {
    int content = readCount();
    require(content < CONTENTS.length, "a page is of no known kind");
    int values = readCount();
    int pageRows = readCount();
    PageStatistics statistics =
        new PageStatistics(readCount(), readCount(), readBound(storage), readBound(storage));
    boolean addsUp =
        CONTENTS[content] == ParquetPage.Content.DICTIONARY
            ? pageRows == 0
            : pageRows > 0
                && pageRows <= ColumnPages.MAX_PAGE_ROWS
                && (storage.repeated() ? values >= pageRows : values == pageRows);
    require(
        addsUp && (statistics.min() == null) == (statistics.max() == null),
        "a page's counts do not add up");
    return new ParquetPage(
        CONTENTS[content],
        values,
        pageRows,
        statistics,
        readCount(),
        List.of(next.apply(readCount())));
  }

  private byte @Nullable [] readBound(ColumnStorage storage) {
    if (!directory.readPresent()) {
      return null;
    }
    byte[] bound = directory.readBytes();
    require(
        storage.width() == 0
            || bound.length == (storage.holdsNumbers() ? Long.BYTES : storage.width()),
        "a bound does not suit its column");
    return bound;
  }

  private int readCount() {
    int count = directory.readInt();
    require(count >= 0, "a count is negative");
    return count;
  }

  private static void require(boolean holds, String fault) {
    if (!holds) {
      throw new MalformedDataException("in its row group, " + fault);
    }
  }
}
