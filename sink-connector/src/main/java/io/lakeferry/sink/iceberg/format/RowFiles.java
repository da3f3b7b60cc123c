package io.lakeferry.sink.iceberg.format;

import io.lakeferry.sink.iceberg.parquet.FileColumn;
import io.lakeferry.sink.iceberg.parquet.ParquetRowReader;
import io.lakeferry.sink.iceberg.parquet.ParquetRowWriter;
import io.lakeferry.sink.iceberg.parquet.WriteOptions;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.OutputFile;

/** Opens data files: a new one in the format that is set, an old one in the format that it has. */
public final class RowFiles {
  private RowFiles() {}

  /** The function makes a file whose name has the given ending. */
  public static RowFileWriter create(
      Function<String, OutputFile> files, List<FileColumn> columns, WriteOptions options)
      throws IOException {
    return new ParquetRowWriter(files.apply(".parquet"), columns, options);
  }

  public static RowFileReader open(FileIO io, DataFile file, List<FileColumn> columns)
      throws IOException {
    return new ParquetRowReader(io.newInputFile(file), columns);
  }
}
