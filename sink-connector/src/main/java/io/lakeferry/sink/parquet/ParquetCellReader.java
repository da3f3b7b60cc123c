package io.lakeferry.sink.parquet;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.parquet.Zstandard;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.MalformedDataException;
import io.lakeferry.sink.work.MemoryAllowance;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.internal.filter2.columnindex.RowRanges;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * This reader hands over chosen columns and rows of a Parquet file as encoded cells. A column that
 * the file lacks reads as NULL.
 */
public final class ParquetCellReader implements Closeable {
  /** Takes a row's cells, which are valid until it returns. */
  @FunctionalInterface
  public interface DecodedRowVisitor {
    void accept(int position, CellWriter cells);
  }

  /** A column to read: what the file's field is known by, and the type of the cells. */
  public record Wanted(Object id, LakeType type) {}

  private final ParquetFileReader file;
  private final List<Wanted> columns;
  private final Function<Type, Object> idOf;
  private final MessageType projection;
  private final CellWriter cells = new CellWriter();
  private final MemoryAllowance.LargeRows largeRows = MemoryAllowance.current().largeRows();

  /** {@code idOf} says what a field is known by, such as its name. */
  public ParquetCellReader(InputFile input, List<Wanted> columns, Function<Type, Object> idOf)
      throws IOException {
    this.columns = columns;
    this.idOf = idOf;
    this.file =
        ParquetFileReader.open(
            input,
            ParquetReadOptions.builder(ParquetOptions.emptyConfiguration())
                .withCodecFactory(new AdmittingCodecs())
                .build());
    Set<Object> ids = columns.stream().map(Wanted::id).collect(Collectors.toSet());
    this.projection =
        new MessageType(
            "table", fields().stream().filter(field -> ids.contains(idOf.apply(field))).toList());
    file.setRequestedSchema(projection);
  }

  public List<Type> fields() {
    return file.getFileMetaData().getSchema().getFields();
  }

  public long rows() {
    return file.getRecordCount();
  }

  /** Reads the rows at these positions in order, and only the pages that hold them. */
  public void read(RoaringBitmap positions, DecodedRowVisitor rows) throws IOException {
    List<BlockMetaData> groups = file.getRowGroups();
    long start = 0;
    for (int group = 0; group < groups.size(); group++) {
      long end = start + groups.get(group).getRowCount();
      RoaringBitmap wanted = positions.selectRange(start, end);
      if (projection.getFieldCount() == 0) {
        wanted.forEach(
            (int position) -> emit(new ColumnDecoder[columns.size()], 0, position, rows));
      } else if (!wanted.isEmpty()) {
        readInSlices(group, (int) start, wanted, rows);
      }
      start = end;
    }
  }

  /**
   * Hands over the rows from about a position on as batches, each with the position of its first
   * row. Returns false if the rest of the rows are of types, encodings or sizes that only {@link
   * #read} takes.
   */
  public boolean scan(long from, ObjIntConsumer<ColumnBatch> batches) throws IOException {
    Map<Object, ColumnDescriptor> byId = storedById();
    if (byId.isEmpty()) {
      return false;
    }
    TableSchema schema =
        new TableSchema(
            IntStream.range(0, columns.size())
                .mapToObj(i -> new Column("c" + i, columns.get(i).type(), true))
                .toList(),
            List.of());
    ColumnScanner scanner =
        new ColumnScanner(
            file,
            columns.stream()
                .<@Nullable ColumnDescriptor>map(wanted -> byId.get(wanted.id()))
                .toList(),
            schema);
    return scanner.canScan() && scanner.scan(from, largeRows, batches);
  }

  private Map<Object, ColumnDescriptor> storedById() {
    Map<Object, ColumnDescriptor> byId = new HashMap<>();
    for (ColumnDescriptor stored : projection.getColumns()) {
      byId.put(idOf.apply(projection.getType(stored.getPath()[0])), stored);
    }
    return byId;
  }

  /** A writer with more memory than this job has may have left a row group too large to hold. */
  private void readInSlices(int group, int start, RoaringBitmap wanted, DecodedRowVisitor rows)
      throws IOException {
    BlockMetaData block = file.getRowGroups().get(group);
    boolean indexed =
        block.getColumns().stream().allMatch(c -> c.getOffsetIndexReference() != null);
    long bytes =
        block.getColumns().stream()
            .filter(c -> projection.containsField(c.getPath().toArray()[0]))
            .mapToLong(ColumnChunkMetaData::getTotalSize)
            .sum();
    long slices =
        indexed ? 1 + bytes / MemoryAllowance.rowGroupBytes(MemoryAllowance.current().bytes()) : 1;
    // A row group ends a little after it has reached its size.
    if (slices <= 2) {
      boolean few = wanted.getLongCardinality() < block.getRowCount() / 4;
      readGroup(group, start, wanted, indexed && few, rows);
      return;
    }
    long step = 1 + block.getRowCount() / slices;
    for (long from = start; from < start + block.getRowCount(); from += step) {
      RoaringBitmap slice = wanted.selectRange(from, from + step);
      if (!slice.isEmpty()) {
        readGroup(group, start, slice, true, rows);
      }
    }
  }

  private void readGroup(
      int group, int start, RoaringBitmap wanted, boolean byPage, DecodedRowVisitor rows)
      throws IOException {
    BlockMetaData block = file.getRowGroups().get(group);
    try (largeRows;
        PageReadStore pages =
            byPage
                ? file.readFilteredRowGroup(group, ranges(block, start, wanted))
                : file.readRowGroup(group)) {
      @Nullable ColumnDecoder[] decoders = decoders(pages);
      wanted.forEach((int position) -> emit(decoders, start, position, rows));
    }
  }

  private @Nullable ColumnDecoder[] decoders(PageReadStore pages) {
    Map<Object, ColumnDescriptor> byId = storedById();
    @Nullable ColumnDecoder[] decoders = new ColumnDecoder[columns.size()];
    for (int i = 0; i < decoders.length; i++) {
      ColumnDescriptor stored = byId.get(columns.get(i).id());
      if (stored != null) {
        decoders[i] = new ColumnDecoder(stored, pages.getPageReader(stored), columns.get(i).type());
      }
    }
    return decoders;
  }

  private void emit(
      @Nullable ColumnDecoder[] decoders, int groupStart, int position, DecodedRowVisitor rows) {
    for (ColumnDecoder decoder : decoders) {
      if (decoder == null) {
        cells.writeNull();
      } else {
        decoder.read(position - groupStart, cells);
      }
    }
    rows.accept(position, cells);
    cells.clear();
  }

  /** Parquet builds row ranges only from pages, so each row poses as one. */
  private static RowRanges ranges(BlockMetaData block, int start, RoaringBitmap wanted) {
    OffsetIndex rowsAsPages =
        new OffsetIndex() {
          @Override
          public int getPageCount() {
            return (int) block.getRowCount();
          }

          @Override
          public long getOffset(int page) {
            throw new UnsupportedOperationException();
          }

          @Override
          public int getCompressedPageSize(int page) {
            throw new UnsupportedOperationException();
          }

          @Override
          public long getFirstRowIndex(int page) {
            return page;
          }
        };
    return RowRanges.create(
        block.getRowCount(), wanted.stream().map(row -> row - start).iterator(), rowsAsPages);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  /**
   * These codecs wrap Parquet's, and make room in the job's memory before they decompress a page. A
   * large value has a page of its own, and this is the only place where a reader learns its size in
   * time.
   */
  private final class AdmittingCodecs implements CompressionCodecFactory {
    private static final int MAX_ONE_PIECE_BYTES = 4 << 20;

    private final CompressionCodecFactory codecs =
        new CodecFactory(ParquetOptions.emptyConfiguration(), 0);

    @Override
    public BytesInputCompressor getCompressor(CompressionCodecName codec) {
      return codecs.getCompressor(codec);
    }

    @Override
    public BytesInputDecompressor getDecompressor(CompressionCodecName codec) {

      return new BytesInputDecompressor() {
        @Override
        public BytesInput decompress(BytesInput page, int plainBytes) throws IOException {
          largeRows.admit(plainBytes);
          return codec == CompressionCodecName.ZSTD && plainBytes <= MAX_ONE_PIECE_BYTES
              ? expand(page, plainBytes)
              : codecs.getDecompressor(codec).decompress(page, plainBytes);
        }

        @Override
        public void decompress(ByteBuffer page, int pageBytes, ByteBuffer plain, int plainBytes)
            throws IOException {
          largeRows.admit(plainBytes);
          codecs.getDecompressor(codec).decompress(page, pageBytes, plain, plainBytes);
        }

        @Override
        public void release() {}
      };
    }

    /** Parquet's own way goes through Hadoop's streams, and copies each page twice. */
    private static BytesInput expand(BytesInput page, int plainBytes) throws IOException {
      try {
        return BytesInput.from(Zstandard.expand(ColumnScanner.arrayOf(page), plainBytes));
      } catch (MalformedDataException e) {
        throw new IOException("A page is damaged", e);
      }
    }

    @Override
    public void release() {
      codecs.release();
    }
  }
}
