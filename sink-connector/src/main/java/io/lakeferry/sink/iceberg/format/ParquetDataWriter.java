package io.lakeferry.sink.iceberg.format;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.parquet.RowGroup;
import io.lakeferry.sink.parquet.ColumnStatistics;
import io.lakeferry.sink.parquet.CountingStream;
import io.lakeferry.sink.parquet.ParquetBatchWriter;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.roaringbitmap.BatchIterator;
import org.roaringbitmap.RoaringBitmap;

/** This writer makes one Parquet data file or position delete file, with the sink's own encoder. */
public final class ParquetDataWriter implements IcebergFileWriter {

  private static final int POSITIONS_AT_ONCE = 20_000;

  private final String location;
  private final PositionOutputStream out;
  private final ParquetBatchWriter file;
  private List<FileColumn> columns;
  private WriteOptions options;

  public ParquetDataWriter(OutputFile output, List<FileColumn> columns, WriteOptions options)
      throws IOException {
    this.location = output.location();
    this.columns = columns;
    this.options = options;
    MessageType schema = fileSchema(columns);
    this.out = output.create();
    this.file =
        new ParquetBatchWriter(new CountingStream(out), schema, cells(columns), options.file());
  }

  @Override
  public boolean grow(List<FileColumn> more, WriteOptions moreOptions) throws IOException {
    boolean grown = file.grow(fileSchema(more), cells(more));
    if (grown) {
      columns = more;
      options = moreOptions;
    }
    return grown;
  }

  private static List<Column> cells(List<FileColumn> columns) {
    return columns.stream().map(FileColumn::inLake).toList();
  }

  private static MessageType fileSchema(List<FileColumn> columns) {
    return ParquetSchemaUtil.convert(FileSchemas.toWrite(columns), "table");
  }

  @Override
  public void write(ColumnBatch rows) throws IOException {
    file.write(0, rows);
  }

  @Override
  public boolean copy(RowGroup rows) throws IOException {
    boolean copies = file.beginCopy(rows);
    if (copies) {
      file.copy(0, rows);
    }
    return copies;
  }

  /**
   * The rows of a position delete file. A commit writes all of a data file's again, so they are
   * many.
   */
  public void writePositions(byte[] location, RoaringBitmap positions) throws IOException {
    int[] batch = new int[Math.min(POSITIONS_AT_ONCE, positions.getCardinality())];
    for (BatchIterator batches = positions.getBatchIterator(); batches.hasNext(); ) {
      int count = batches.nextBatch(batch);
      if (count > 0) {
        file.writePairs(location, batch, count);
      }
    }
  }

  @Override
  public long rows() {
    return file.rows();
  }

  @Override
  public long bytes() {
    return file.bytes();
  }

  @Override
  public Written finish() throws IOException {
    List<Long> splitOffsets = ParquetUtil.getSplitOffsets(file.finish(Map.of()));
    FileMetrics metrics = new FileMetrics(options.metrics(), file.rows());
    for (int i = 0; i < columns.size(); i++) {
      metrics.add(columns.get(i), summary(i));
    }
    return new Written(
        location, FileFormat.PARQUET, out.storedLength(), metrics.build(), splitOffsets);
  }

  private FileMetrics.Summary summary(int column) {
    Type type = IcebergTypes.toIceberg(columns.get(column).type(), columns.get(column).field());
    ColumnStatistics statistics = file.statistics(column);
    Statistics<?> bounds = statistics.ofFile();
    boolean bounded = type.isPrimitiveType() && bounds.hasNonNullValue();
    return new FileMetrics.Summary(
        statistics.nulls(),
        statistics.nans(),
        bounded ? value(type, bounds.genericGetMin()) : null,
        bounded ? value(type, bounds.genericGetMax()) : null,
        file.bytesOf(column));
  }

  private static Object value(Type type, Object stored) {
    if (type instanceof Types.DecimalType decimal) {
      return stored instanceof Binary wide
          ? new BigDecimal(new BigInteger(wide.getBytes()), decimal.scale())
          : BigDecimal.valueOf(((Number) stored).longValue(), decimal.scale());
    }
    if (stored instanceof Binary binary) {
      return type instanceof Types.StringType
          ? binary.toStringUsingUTF8()
          : ByteBuffer.wrap(binary.getBytes());
    }
    return stored;
  }

  @Override
  public void close() {
    file.close();
  }
}
