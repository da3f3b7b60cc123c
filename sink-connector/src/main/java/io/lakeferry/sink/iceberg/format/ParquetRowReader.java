package io.lakeferry.sink.iceberg.format;

import io.lakeferry.sink.parquet.CellFileReader;
import java.io.IOException;
import java.util.List;
import org.apache.iceberg.io.InputFile;
import org.roaringbitmap.RoaringBitmap;

/** Reads a Parquet file, and of it only the pages that hold wanted rows. */
public final class ParquetRowReader implements RowFileReader {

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

  @Override
  public boolean hasFieldIds() {
    return file.fields().stream().allMatch(field -> field.getId() != null);
  }

  @Override
  public void read(RoaringBitmap positions, Rows rows) throws IOException {
    file.read(positions, rows);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
