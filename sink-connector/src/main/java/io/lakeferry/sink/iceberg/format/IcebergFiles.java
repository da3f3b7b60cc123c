package io.lakeferry.sink.iceberg.format;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.sink.engine.RowSegment;
import io.lakeferry.sink.parquet.ParquetCellReader;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.ObjIntConsumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.orc.ORC;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.roaringbitmap.RoaringBitmap;

/**
 * This class creates data files in the format that is set, and reads them in whichever format they
 * have.
 */
public final class IcebergFiles {
  private IcebergFiles() {}

  /** The function makes a file whose name has the given ending. */
  public static IcebergFileWriter create(
      Function<String, OutputFile> files, List<FileColumn> columns, WriteOptions options)
      throws IOException {
    FileFormat format = options.format();
    OutputFile output = files.apply(format.addExtension(""));

    return format == FileFormat.PARQUET
        ? new ParquetDataWriter(output, columns, options)
        : new RecordFileWriter(recordFormat(format), output, columns, options);
  }

  /**
   * Reads the rows at these positions in order. Columns are found by field id, and one that the
   * file lacks is NULL.
   *
   * @return false, having read no row, if the file was imported into the table and has no field ids
   */
  public static boolean read(
      FileIO io,
      DataFile file,
      List<FileColumn> columns,
      RoaringBitmap positions,
      RowSegment.RowConsumer rows)
      throws IOException {
    InputFile input = io.newInputFile(file);
    if (file.format() == FileFormat.PARQUET) {
      return readParquet(input, columns, positions, rows);
    }
    RecordFormat format = recordFormat(file.format());
    if (!format.hasFieldIds(input)) {
      return false;
    }
    new RecordFileReader(format, input, columns).read(positions, rows);
    return true;
  }

  private static boolean readParquet(
      InputFile input,
      List<FileColumn> columns,
      RoaringBitmap positions,
      RowSegment.RowConsumer rows)
      throws IOException {
    try (ParquetCellReader file = openParquet(input, columns)) {
      if (lacksFieldIds(file)) {
        return false;
      }
      file.read(positions, (position, cells) -> rows.accept(position, cells.reader()));
      return true;
    }
  }

  /** Does what {@link RowSegment#scan} says. */
  public static boolean scan(
      FileIO io,
      DataFile file,
      List<FileColumn> columns,
      long from,
      ObjIntConsumer<ColumnBatch> batches)
      throws IOException {
    if (file.format() != FileFormat.PARQUET) {
      return false;
    }
    try (ParquetCellReader parquet = openParquet(io.newInputFile(file), columns)) {
      return !lacksFieldIds(parquet) && parquet.scan(from, batches);
    }
  }

  /**
   * Hands over the positions in a delete file that is for one data file, or returns false if only
   * Iceberg's own reader, which takes far longer, knows its form.
   */
  public static boolean scanPositions(FileIO io, DeleteFile file, LongConsumer positions)
      throws IOException {
    if (file.format() != FileFormat.PARQUET || !ContentFileUtil.isFileScoped(file)) {
      return false;
    }
    try (ParquetCellReader parquet =
        openParquet(
            io.newInputFile(file),
            List.of(new FileColumn(MetadataColumns.DELETE_FILE_POS, LakeType.LONG)))) {
      return parquet.scan(
          0,
          (batch, first) -> {
            for (int row = 0; row < batch.size(); row++) {
              positions.accept(batch.column(0).getLong(row));
            }
          });
    }
  }

  private static boolean lacksFieldIds(ParquetCellReader file) {
    return file.fields().stream().anyMatch(field -> field.getId() == null);
  }

  private static ParquetCellReader openParquet(InputFile input, List<FileColumn> columns)
      throws IOException {
    return new ParquetCellReader(
        new ParquetInput(input),
        columns.stream()
            .map(column -> new ParquetCellReader.Wanted(column.id(), column.type()))
            .toList(),
        field -> field.getId() == null ? -1 : field.getId().intValue());
  }

  private static RecordFormat recordFormat(FileFormat format) throws IOException {
    return switch (format) {
      case ORC -> RecordFormat.ORC_FILES;
      case AVRO -> RecordFormat.AVRO_FILES;
      default -> throw new IOException("Lakeferry knows no data files of format " + format);
    };
  }

  /** This adapter presents a file of Iceberg's to Parquet, whose interface has the same name. */
  private record ParquetInput(InputFile file) implements org.apache.parquet.io.InputFile {
    @Override
    public long getLength() {
      return file.getLength();
    }

    @Override
    public DelegatingSeekableInputStream newStream() {
      SeekableInputStream in = file.newStream();
      return new DelegatingSeekableInputStream(in) {
        @Override
        public long getPos() throws IOException {
          return in.getPos();
        }

        @Override
        public void seek(long position) throws IOException {
          in.seek(position);
        }
      };
    }

    @Override
    public String toString() {
      return file.location();
    }
  }
}
