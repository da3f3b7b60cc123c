package io.lakeferry.sink.iceberg.parquet;

import io.lakeferry.sink.parquet.CellFileReader;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.apache.iceberg.io.InputFile;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads chosen columns of a Parquet file as encoded cells. Columns are found by field id, and one
 * that the file lacks is NULL.
 */
public final class ParquetRowReader implements Closeable {
  /** Takes a row's cells, which are valid until it returns. */
  @FunctionalInterface
  public interface Rows extends CellFileReader.Rows {}

  private final CellFileReader file;

  public ParquetRowReader(InputFile input, List<FileColumn> columns) throws IOException {
    this.file =
        new CellFileReader(
            ParquetStreams.input(input),
            columns.stream()
                .map(c -> new CellFileReader.Wanted(c.field().fieldId(), c.type()))
                .toList(),
            field -> field.getId() == null ? -1 : field.getId().intValue());
  }

  /** False for a file that was imported into the table rather than written for it. */
  public boolean hasFieldIds() {
    return file.fields().stream().allMatch(field -> field.getId() != null);
  }

  /** Reads the rows at these positions in order, and only the pages that hold them. */
  public void read(RoaringBitmap positions, Rows rows) throws IOException {
    file.read(positions, rows);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
