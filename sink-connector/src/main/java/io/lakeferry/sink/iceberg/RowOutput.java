package io.lakeferry.sink.iceberg;

import io.lakeferry.common.row.CellReader;
import java.util.List;
import java.util.function.IntConsumer;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;

/** Turns rows of one schema into data files. */
interface RowOutput extends AutoCloseable {
  /** Takes the next row from the reader. */
  void write(CellReader in);

  void write(@Nullable Object[] row);

  List<DataFile> finish();

  /** If it puts the rows in another order, it tells for each which of those taken it is, from 0. */
  default List<DataFile> finish(IntConsumer order) {
    return finish();
  }

  @Override
  void close();
}
