package io.lakeferry.sink.iceberg.parquet;

import io.lakeferry.common.model.Column;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.sink.parquet.CellFileWriter;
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
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Writes one Parquet file. After an exception it is only fit to be closed. */
public final class ParquetRowWriter implements AutoCloseable {
  /** A finished file. */
  public record Written(String location, long bytes, Metrics metrics, List<Long> splitOffsets) {}

  private final String location;
  private final PositionOutputStream out;
  private final CellFileWriter file;
  private List<FileColumn> columns;
  private WriteOptions options;

  public ParquetRowWriter(OutputFile output, List<FileColumn> columns, WriteOptions options)
      throws IOException {
    this.location = output.location();
    this.columns = columns;
    this.options = options;
    MessageType schema = fileSchema(columns);
    this.out = output.create();
    this.file =
        new CellFileWriter(ParquetStreams.output(out), schema, cells(columns), options.file());
  }

  /** As {@link CellFileWriter#grow}. The options say which metrics the new columns keep. */
  public boolean grow(List<FileColumn> more, WriteOptions moreOptions) throws IOException {
    boolean grown = file.grow(fileSchema(more), cells(more));
    if (grown) {
      columns = more;
      options = moreOptions;
    }
    return grown;
  }

  private static List<Column> cells(List<FileColumn> columns) {
    return columns.stream()
        .map(c -> new Column(c.field().name(), c.type(), c.field().isOptional()))
        .toList();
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
    file.writeCells(0, columns.size(), in);
    file.endRow();
  }

  public void write(@Nullable Object[] row) throws IOException {
    file.writeCells(row);
    file.endRow();
  }

  public long rows() {
    return file.rows();
  }

  /** The size so far, without the open pages. */
  public long bytes() {
    return file.bytes();
  }

  /** Completes a file of at least one row, and returns once the storage has it. */
  public Written finish() throws IOException {
    List<Long> splitOffsets = ParquetUtil.getSplitOffsets(file.finish(Map.of()));
    FileMetrics metrics = new FileMetrics(options.metrics(), file.rows());
    for (int i = 0; i < columns.size(); i++) {
      metrics.add(columns.get(i), file.statistics(i), file.bytesOf(i));
    }
    return new Written(location, out.storedLength(), metrics.build(), splitOffsets);
  }

  /** Frees the writer. An unfinished file is left for the caller to delete. */
  @Override
  public void close() {
    file.close();
  }
}
