package io.lakeferry.sink.iceberg.parquet;

import io.lakeferry.common.model.Column;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.sink.iceberg.format.RowFileWriter;
import io.lakeferry.sink.parquet.CellFileWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Writes one Parquet file. */
public final class ParquetRowWriter implements RowFileWriter {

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

  @Override
  public void write(CellReader in) throws IOException {
    file.writeCells(0, columns.size(), in);
    file.endRow();
  }

  @Override
  public void write(@Nullable Object[] row) throws IOException {
    file.writeCells(row);
    file.endRow();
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
      metrics.add(columns.get(i), file.statistics(i), file.bytesOf(i));
    }
    return new Written(
        location, FileFormat.PARQUET, out.storedLength(), metrics.build(), splitOffsets);
  }

  @Override
  public void close() {
    file.close();
  }
}
