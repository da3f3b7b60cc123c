package io.lakeferry.sink.iceberg.format;

import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/** Opens data files: a new one in the format that is set, an old one in the format that it has. */
public final class RowFiles {
  private RowFiles() {}

  /** The function makes a file whose name has the given ending. */
  public static RowFileWriter create(
      Function<String, OutputFile> files, List<FileColumn> columns, WriteOptions options)
      throws IOException {
    FileFormat format = options.format();
    OutputFile output = files.apply(format.addExtension(""));
    if (format == FileFormat.PARQUET) {
      return new ParquetRowWriter(output, columns, options);
    }
    RecordFormat records = recordFormat(format);
    return new DeferredWriter(
        (all, latest) -> new RecordFileWriter(records, output, all, latest), columns, options);
  }

  public static RowFileReader open(FileIO io, DataFile file, List<FileColumn> columns)
      throws IOException {
    InputFile input = io.newInputFile(file);
    return file.format() == FileFormat.PARQUET
        ? new ParquetRowReader(input, columns)
        : new RecordFileReader(recordFormat(file.format()), input, columns);
  }

  private static RecordFormat recordFormat(FileFormat format) throws IOException {
    return switch (format) {
      case ORC -> new OrcFormat();
      case AVRO -> new AvroFormat();
      default -> throw new IOException("Lakeferry knows no data files of format " + format);
    };
  }
}
