package io.lakeferry.sink.iceberg.parquet;

import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.MalformedDataException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Schema;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.values.factory.DefaultV1ValuesWriterFactory;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes one Parquet file. After an exception it is only fit to be closed. */
public final class ParquetRowWriter implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ParquetRowWriter.class);

  /** A finished file. */
  public record Written(String location, long bytes, Metrics metrics, List<Long> splitOffsets) {}

  private final String location;
  private final List<FileColumn> columns;
  private final WriteOptions options;
  private final PositionOutputStream out;
  private final PageCompressor compressor;
  private final ParquetFileWriter file;
  private final ColumnPages[] pages;
  private final CellEncoder[] encoders;
  private final CellWriter scratch = new CellWriter();
  private long rows;
  private long groupRows;
  private long writtenBytes;
  private boolean finished;

  public ParquetRowWriter(OutputFile output, List<FileColumn> columns, WriteOptions options)
      throws IOException {
    this.location = output.location();
    this.columns = columns;
    this.options = options;
    MessageType schema = fileSchema(columns);
    int pageBytes = options.pageBytes(columns.size());
    ParquetProperties properties =
        ParquetProperties.builder()
            // The default factory is one static object that every builder reconfigures.
            .withValuesWriterFactory(new DefaultV1ValuesWriterFactory())
            .withPageSize(pageBytes)
            .withDictionaryPageSize(pageBytes / 2)
            .withPageWriteChecksumEnabled(false)
            .build();
    this.out = output.create();
    this.compressor = new PageCompressor(options);
    this.pages =
        schema.getColumns().stream()
            .map(column -> new ColumnPages(column, properties, compressor))
            .toArray(ColumnPages[]::new);
    this.encoders = new CellEncoder[pages.length];
    for (int i = 0; i < pages.length; i++) {
      encoders[i] = new CellEncoder(options.table(), columns.get(i), pages[i]);
    }
    this.file =
        new ParquetFileWriter(
            ParquetStreams.output(out),
            schema,
            ParquetFileWriter.Mode.CREATE,
            options.rowGroupBytes(),
            0,
            null,
            properties);
  }

  /** Readers go by field ids, so a column's name in the file need only be legal and distinct. */
  private static MessageType fileSchema(List<FileColumn> columns) {
    Set<String> taken = new HashSet<>();
    List<NestedField> fields = new ArrayList<>();
    for (FileColumn column : columns) {
      NestedField field = column.field();
      StringBuilder name = new StringBuilder(AvroSchemaUtil.makeCompatibleName(field.name()));
      while (!taken.add(name.toString().toLowerCase(Locale.ROOT))) {
        name.append('_').append(field.fieldId());
      }
      fields.add(
          NestedField.builder()
              .withId(field.fieldId())
              .withName(name.toString())
              .isOptional(field.isOptional())
              .ofType(IcebergTypes.toIceberg(column.type(), field))
              .build());
    }
    return ParquetSchemaUtil.convert(new Schema(fields), "table");
  }

  /** Takes the next row from the reader. */
  public void write(CellReader in) throws IOException {
    for (CellEncoder encoder : encoders) {
      encoder.write(in);
    }
    endRow();
  }

  public void write(@Nullable Object[] row) throws IOException {
    if (row.length != encoders.length) {
      throw new MalformedDataException("a row does not have a cell for each column");
    }
    for (int i = 0; i < encoders.length; i++) {
      encoders[i].write(row[i], scratch);
    }
    endRow();
  }

  private void endRow() throws IOException {
    rows++;
    groupRows++;
    if (compressor.heldBytes() >= options.rowGroupBytes()) {
      writeRowGroup();
    }
  }

  private void writeRowGroup() throws IOException {
    if (writtenBytes == 0) {
      file.start();
    }
    file.startBlock(groupRows);
    for (ColumnPages column : pages) {
      column.writeChunk(file);
    }
    file.endBlock();
    compressor.rowGroupWritten();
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

  /** Completes a file of at least one row, and returns once the storage has it. */
  public Written finish() throws IOException {
    if (groupRows > 0) {
      writeRowGroup();
    }
    file.end(Map.of());
    finished = true;
    FileMetrics metrics = new FileMetrics(options.metrics(), rows);
    for (int i = 0; i < pages.length; i++) {
      metrics.add(columns.get(i), pages[i]);
    }
    return new Written(
        location,
        out.storedLength(),
        metrics.build(),
        ParquetUtil.getSplitOffsets(file.getFooter()));
  }

  /** Frees the writer. An unfinished file is left for the caller to delete. */
  @Override
  public void close() {
    compressor.close();
    if (!finished) {
      try {
        out.close();
      } catch (IOException | RuntimeException e) {
        LOG.debug("Cannot close the abandoned file {}", location, e);
      }
    }
  }
}
