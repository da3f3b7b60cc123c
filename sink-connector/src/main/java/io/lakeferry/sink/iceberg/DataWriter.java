package io.lakeferry.sink.iceberg;

import static java.util.Objects.requireNonNull;

import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.strip.ColumnBlock;
import io.lakeferry.sink.iceberg.format.FileColumn;
import io.lakeferry.sink.iceberg.format.ParquetRowWriter;
import io.lakeferry.sink.iceberg.format.RowFileWriter;
import io.lakeferry.sink.iceberg.format.RowFiles;
import io.lakeferry.sink.iceberg.format.WriteOptions;
import io.lakeferry.sink.parquet.FileLimits;
import io.lakeferry.sink.work.Allowance;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/** Writes rows of one schema to as many data files as the limits call for. */
final class DataWriter implements RowOutput {
  private final EditFiles files;
  private final FileLimits limits;
  private final Arrangement arrangement;
  private final List<DataFile> finished = new ArrayList<>();
  private List<FileColumn> columns;
  private WriteOptions options;
  private @Nullable StructLike partition;
  private @Nullable RowFileWriter open;

  DataWriter(
      EditFiles files,
      List<FileColumn> columns,
      WriteOptions options,
      FileLimits limits,
      Arrangement arrangement) {
    this.files = files;
    this.columns = columns;
    this.options = options;
    this.limits = limits;
    this.arrangement = arrangement;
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

  /** The rows from here on are of the partition with these values. */
  void enter(List<@Nullable Object> values) {
    finishOpenFile();
    partition = Partition.tuple(arrangement.spec(), values);
  }

  /** The same for the partition of a file that is in this writer's spec. */
  void enterPartitionOf(DataFile file) {
    enter(Partition.valuesOf(file));
  }

  @Override
  public void write(CellReader in) {
    try {
      RowFileWriter file = file();
      file.write(in);
      finishIfFull(file);
    } catch (IOException e) {
      throw failed(e);
    }
  }

  @Override
  public void write(@Nullable Object[] row) {
    try {
      RowFileWriter file = file();
      file.write(row);
      finishIfFull(file);
    } catch (IOException e) {
      throw failed(e);
    }
  }

  /** Writes nothing, and returns false, if the rows have to come one by one. */
  boolean tryToWrite(ColumnBlock block) {
    try {
      if (!(file() instanceof ParquetRowWriter file)
          || file.rows() + block.count() > limits.rows()) {
        return false;
      }
      file.write(block);
      finishIfFull(file);
      return true;
    } catch (IOException e) {
      throw failed(e);
    }
  }

  @Override
  public List<DataFile> finish() {
    finishOpenFile();
    return finished;
  }

  private void finishOpenFile() {
    try {
      if (open != null) {
        finishFile(open);
      }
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
    Allowance.current().checkFiles(finished.size(), columns.size());
    DataFiles.Builder described = DataFiles.builder(arrangement.spec());
    if (arrangement.spec().isPartitioned()) {
      described.withPartition(requireNonNull(partition));
    }
    finished.add(
        described
            .withSortOrder(arrangement.order())
            .withFormat(written.format())
            .withPath(written.location())
            .withFileSizeInBytes(written.bytes())
            .withMetrics(PackedMetrics.of(written.metrics()))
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
