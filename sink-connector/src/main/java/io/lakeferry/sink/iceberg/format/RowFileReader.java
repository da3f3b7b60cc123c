package io.lakeferry.sink.iceberg.format;

import io.lakeferry.sink.parquet.CellFileReader;
import java.io.Closeable;
import java.io.IOException;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads chosen columns of a file as encoded cells. Columns are found by field id, and one that the
 * file lacks is NULL.
 */
public interface RowFileReader extends Closeable {
  /** Takes a row's cells, which are valid until it returns. */
  @FunctionalInterface
  interface Rows extends CellFileReader.Rows {}

  /** False for a file that was imported into the table rather than written for it. */
  boolean hasFieldIds() throws IOException;

  /** Reads the rows at these positions, in order. */
  void read(RoaringBitmap positions, Rows rows) throws IOException;
}
