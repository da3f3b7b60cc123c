package io.lakeferry.sink.parquet;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.batch.ColumnVector;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.parquet.PageCompressor;
import io.lakeferry.common.parquet.ParquetPage;
import io.lakeferry.common.parquet.RowGroup;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.values.factory.DefaultV1ValuesWriterFactory;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.schema.MessageType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This writer makes one Parquet file out of batches. After an exception it is only fit to be
 * closed.
 */
public final class ParquetBatchWriter implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ParquetBatchWriter.class);

  /** Past this many NULLs for the rows so far, new columns are cheaper in a new file. */
  public static final long MAX_BACKFILLED_CELLS = 50_000_000;

  // A row group below both sizes is joined with others, as each has dictionaries of its own.
  private static final int MIN_COPIED_BYTES = 2 << 20;
  private static final int MIN_COPIED_ROWS = 100_000;

  private final ParquetOptions asked;
  private final ParquetOptions options;
  private final PositionOutputStream out;
  private final PageCompressor compressor;
  private FileColumnWriter[] columns = {};
  private ParquetFileWriter file;
  private long rows;
  private long groupRows;
  private long writtenBytes;
  private boolean finished;

  /** The schema has a field for each column, and lists in it have three levels. */
  public ParquetBatchWriter(
      PositionOutputStream out, MessageType schema, List<Column> fields, ParquetOptions options)
      throws IOException {
    this.asked = options;
    this.options = options.withinAllowance();
    this.out = out;
    this.compressor = CodecCompressor.of(this.options);
    this.file = layOut(schema, fields);
  }

  /**
   * Adds optional columns at the end, which are NULL in the rows so far. Returns false, and changes
   * nothing, if the file is too far along: every row group needs every column.
   */
  public boolean grow(MessageType schema, List<Column> fields) throws IOException {
    if (writtenBytes > 0 || rows * (fields.size() - columns.length) > MAX_BACKFILLED_CELLS) {
      return false;
    }
    file = layOut(schema, fields);
    return true;
  }

  /** Parquet's writer puts nothing in the stream before it is started, so it can be replaced. */
  private ParquetFileWriter layOut(MessageType schema, List<Column> fields) throws IOException {
    compressor.serve(fields.size());
    ParquetProperties properties =
        ParquetProperties.builder()
            // The default factory is one static object that every builder reconfigures.
            .withValuesWriterFactory(new DefaultV1ValuesWriterFactory())
            .withPageWriteChecksumEnabled(false)
            .build();
    List<ColumnDescriptor> stored = schema.getColumns();
    int known = columns.length;
    columns = Arrays.copyOf(columns, stored.size());
    for (int i = known; i < columns.length; i++) {
      columns[i] = new FileColumnWriter(stored.get(i), fields.get(i), options, compressor);
      columns[i].encoder.writeNulls(rows);
    }
    return new ParquetFileWriter(
        new OpenedOutput(out),
        schema,
        ParquetFileWriter.Mode.CREATE,
        options.rowGroupBytes(),
        0,
        null,
        properties);
  }

  /** Takes the first columns of some rows, whose other columns follow in one {@link #write}. */
  public void writeAhead(ColumnBatch leading) {
    for (int i = 0; i < leading.width(); i++) {
      columns[i].encoder.write(leading.column(i), leading.size());
    }
  }

  /** Takes the columns from this one on, and ends the rows. Those before it were written ahead. */
  public void write(int from, ColumnBatch batch) throws IOException {
    for (int i = from; i < columns.length; i++) {
      columns[i].encoder.write(batch.column(i - from), batch.size());
    }
    endRows(batch.size());
  }

  /**
   * Gets ready to {@link #copy} a row group, or returns false if the file would be better for
   * decoding it. That is so if it is small, or if the table asks for smaller groups or another
   * compression.
   */
  public boolean beginCopy(RowGroup group) throws IOException {
    long bytes = group.bytes();
    if (!asked.takesCopies(bytes) || (bytes < MIN_COPIED_BYTES && group.rows() < MIN_COPIED_ROWS)) {
      return false;
    }
    if (groupRows > 0) {
      writeRowGroup();
    }
    return true;
  }

  /** Does for a row group what {@link #write} does for a batch, and makes it one of the file's. */
  public void copy(int from, RowGroup group) throws IOException {
    rows += group.rows();
    groupRows = group.rows();
    writeRowGroup(
        i -> i < from ? columns[i].encoder.endChunk() : columns[i].pagesOf(group, i - from));
  }

  /** Whole rows of a file with two required columns: one text for all, and a long for each. */
  public void writePairs(byte[] text, int[] numbers, int count) throws IOException {
    ColumnVector longs = new ColumnVector(LakeType.LONG);
    longs.reserve(count, 0);
    for (int i = 0; i < count; i++) {
      longs.appendLong(numbers[i]);
    }
    columns[0].encoder.writeCopies(text, count);
    columns[1].encoder.write(longs, count);
    endRows(count);
  }

  private void endRows(int count) throws IOException {
    rows += count;
    groupRows += count;
    if (compressor.heapBytes() >= options.rowGroupBytes()) {
      writeRowGroup();
    }
  }

  private void writeRowGroup() throws IOException {
    writeRowGroup(i -> columns[i].encoder.endChunk());
  }

  private void writeRowGroup(IntFunction<List<ParquetPage>> chunks) throws IOException {

    if (writtenBytes == 0) {
      file.start();
    }
    file.startBlock(groupRows);
    for (int i = 0; i < columns.length; i++) {
      columns[i].writeChunk(chunks.apply(i), file);
    }
    file.endBlock();
    compressor.rowGroupEnded();
    groupRows = 0;
    writtenBytes = file.getPos();
  }

  public long rows() {
    return rows;
  }

  /** The size so far, without the open pages. */
  public long bytes() {
    return writtenBytes + compressor.heldBytes();
  }

  /** Completes the file with these entries in its footer, and closes the stream. */
  public ParquetMetadata finish(Map<String, String> footer) throws IOException {
    if (groupRows > 0) {
      writeRowGroup();
    } else if (rows == 0) {
      file.start();
    }
    file.end(footer);
    finished = true;
    return file.getFooter();
  }

  public ColumnStatistics statistics(int column) {
    return columns[column].statistics;
  }

  public long bytesOf(int column) {
    return columns[column].writtenBytes();
  }

  /** Frees the writer. An unfinished file is left for the caller to delete. */
  @Override
  public void close() {
    compressor.close();
    if (!finished) {
      try {
        out.close();
      } catch (IOException | RuntimeException e) {
        LOG.debug("Cannot close an abandoned file of {}", options.table(), e);
      }
    }
  }

  private record OpenedOutput(PositionOutputStream out) implements OutputFile {
    @Override
    public PositionOutputStream create(long blockSizeHint) {
      return out;
    }

    @Override
    public PositionOutputStream createOrOverwrite(long blockSizeHint) {
      return out;
    }

    @Override
    public boolean supportsBlockSize() {
      return false;
    }

    @Override
    public long defaultBlockSize() {
      return 0;
    }
  }
}
