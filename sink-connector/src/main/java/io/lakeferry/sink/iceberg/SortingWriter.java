package io.lakeferry.sink.iceberg;

import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.sink.iceberg.format.FileColumn;
import io.lakeferry.sink.shape.RowPlacer;
import io.lakeferry.sink.shape.RowSorter;
import java.util.List;
import java.util.function.IntConsumer;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;

/** Takes rows in any order, and writes them a partition at a time when it finishes. */
final class SortingWriter implements RowOutput {
  private final List<FileColumn> columns;
  private final RowSorter sorter;
  private final RowPlacer placer;
  private final DataWriter writer;
  private final CellWriter encoded = new CellWriter();
  private int taken;

  SortingWriter(List<FileColumn> columns, RowSorter sorter, RowPlacer placer, DataWriter writer) {
    this.columns = columns;
    this.sorter = sorter;
    this.placer = placer;
    this.writer = writer;
  }

  @Override
  public void write(CellReader in) {
    sorter.add(placer.place(in, taken));
    taken = Math.incrementExact(taken);
  }

  @Override
  public void write(@Nullable Object[] row) {
    encoded.clear();
    for (int i = 0; i < columns.size(); i++) {
      encoded.writeCell(columns.get(i).type(), row[i]);
    }
    write(new CellReader(encoded.buffer(), 0, encoded.size()));
  }

  @Override
  public List<DataFile> finish() {
    return finish(row -> {});
  }

  @Override
  public List<DataFile> finish(IntConsumer order) {
    sorter.drain(
        first -> writer.enter(placer.partitionOf(first.cells())),
        row -> {
          order.accept(row.tag());
          writer.write(row.cells());
        });
    return writer.finish();
  }

  @Override
  public void close() {
    try (sorter) {
      writer.close();
    }
  }
}
