package io.lakeferry.sink.iceberg;

import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.MalformedDataException;
import io.lakeferry.common.row.RowBlock;
import io.lakeferry.sink.iceberg.format.RowFileWriter;
import io.lakeferry.sink.iceberg.format.RowFiles;
import io.lakeferry.sink.iceberg.parquet.FileColumn;
import io.lakeferry.sink.iceberg.parquet.WriteOptions;
import io.lakeferry.sink.parquet.FileLimits;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.jspecify.annotations.Nullable;

/** Writes rows of one schema to as many data files as the limits call for. */
final class DataWriter implements AutoCloseable {
  private final EditFiles files;

  private final FileLimits limits;
  private final PartitionSpec spec;
  private final List<DataFile> finished = new ArrayList<>();
  private List<FileColumn> columns;
  private WriteOptions options;
  private @Nullable RowFileWriter open;

  DataWriter(
      EditFiles files,
      List<FileColumn> columns,
      WriteOptions options,
      FileLimits limits,
      PartitionSpec spec) {
    this.files = files;
    this.columns = columns;
    this.options = options;
    this.limits = limits;
    this.spec = spec;
  }

  /** The rows from here on have more columns at their end. */
  void grow(List<FileColumn> more, WriteOptions moreOptions) {
    try {
      if (open != null && !open.grow(more, moreOptions)) {
        finishFile(open);
      }
    } catch (IOException e) {
      throw failed(e);
    }
    columns = more;
    options = moreOptions;
  }

  void write(RowBlock rows) {
    CellReader in = rows.reader();
    for (int i = 0; i < rows.count(); i++) {
      write(in);
    }
    if (in.remaining() > 0 || rows.count() < 0) {
      throw new MalformedDataException("a block does not hold the number of rows that it states");
    }
  }

  /** Takes the next row from the reader. */
  void write(CellReader in) {
    try {
      RowFileWriter file = file();
      file.write(in);
      finishIfFull(file);
    } catch (IOException e) {
      throw failed(e);
    }
  }

  void write(@Nullable Object[] row) {
    try {
      RowFileWriter file = file();
      file.write(row);
      finishIfFull(file);
    } catch (IOException e) {
      throw failed(e);
    }
  }

  List<DataFile> finish() {
    try {
      if (open != null) {
        finishFile(open);
      }
      return finished;
    } catch (IOException e) {
      throw failed(e);
    }
  }

  private RowFileWriter file() throws IOException {
    if (open == null) {
      open = RowFiles.create(files::create, columns, options);
    }
    return open;
  }

  private void finishIfFull(RowFileWriter file) throws IOException {
    if (file.rows() >= limits.rows() || file.bytes() >= limits.bytes()) {
      finishFile(file);
    }
  }

  private void finishFile(RowFileWriter file) throws IOException {
    RowFileWriter.Written written = file.finish();
    close();
    finished.add(
        DataFiles.builder(spec)
            .withFormat(written.format())
            .withPath(written.location())
            .withFileSizeInBytes(written.bytes())
            .withMetrics(written.metrics())
            .withSplitOffsets(written.splitOffsets())
            .build());
  }

  private UncheckedIOException failed(IOException cause) {
    return new UncheckedIOException(
        "Cannot write to lake table %s: %s".formatted(options.table(), cause.getMessage()), cause);
  }

  @Override
  public void close() {
    if (open != null) {
      open.close();
      open = null;
    }
  }
}
