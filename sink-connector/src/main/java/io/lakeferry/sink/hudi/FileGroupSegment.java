package io.lakeferry.sink.hudi;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.sink.engine.RowSegment;
import io.lakeferry.sink.engine.StoredColumn;
import io.lakeferry.sink.parquet.ParquetCellReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.ObjIntConsumer;
import org.apache.parquet.schema.Type;
import org.roaringbitmap.RoaringBitmap;

/** This segment is a file group's base file, or one block of updates in one of its log files. */
final class FileGroupSegment extends RowSegment {
  private final FileGroup group;
  private final ParquetRange bytes;
  private long rowCount = -1;

  FileGroupSegment(FileGroup group, ParquetRange bytes) {
    this.group = group;
    this.bytes = bytes;
  }

  FileGroup group() {
    return group;
  }

  @Override
  public long rowCount() {
    if (rowCount < 0) {
      try (ParquetCellReader file = open(List.of())) {
        rowCount = file.rows();
      } catch (IOException e) {
        throw failed(e);
      }
    }
    return rowCount;
  }

  @Override
  public void read(
      List<? extends StoredColumn> columns, RoaringBitmap positions, RowConsumer rows) {
    try (ParquetCellReader file = open(columns)) {
      file.read(positions, (position, cells) -> rows.accept(position, cells.reader()));
    } catch (IOException e) {
      throw failed(e);
    }
  }

  @Override
  public boolean scan(
      List<? extends StoredColumn> columns, long from, ObjIntConsumer<ColumnBatch> batches) {
    try (ParquetCellReader file = open(columns)) {
      return file.scan(from, batches);
    } catch (IOException e) {
      throw failed(e);
    }
  }

  private ParquetCellReader open(List<? extends StoredColumn> columns) throws IOException {
    return new ParquetCellReader(
        bytes,
        columns.stream()
            .map(field -> new ParquetCellReader.Wanted(field.id(), field.column().type()))
            .toList(),
        Type::getName);
  }

  private UncheckedIOException failed(IOException cause) {
    return new UncheckedIOException("Cannot read " + bytes.file(), cause);
  }
}
