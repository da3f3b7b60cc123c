package io.lakeferry.sink.iceberg;

import io.lakeferry.sink.iceberg.format.FileColumn;
import io.lakeferry.sink.iceberg.format.RowFileReader;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/** Rows that each have a position: those of a data file, or those that wait for one. */
interface RowSource {
  void read(List<FileColumn> columns, RoaringBitmap positions, RowFileReader.Rows rows);
}
