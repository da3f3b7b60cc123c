package io.lakeferry.sink.hudi;

import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.sink.parquet.CellFileReader;
import io.lakeferry.sink.work.RowList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** An edit's rows of one schema that update one file group, or are new to one partition. */
final class PendingPiece extends Piece {
  private final TableSchema schema;
  private final @Nullable FileGroup group;
  private final RowList rows;
  private int sealedRows;
  private int indexedRows;

  PendingPiece(TableSchema schema, @Nullable FileGroup group, RowList rows) {
    this.schema = schema;
    this.group = group;
    this.rows = rows;
  }

  TableSchema schema() {
    return schema;
  }

  /** The row does not count before {@link #seal}. */
  void add(CellWriter row) {
    rows.add(row);
  }

  void seal() {
    sealedRows = rows.size();
  }

  boolean hasUnindexedRows() {
    return indexedRows < sealedRows;
  }

  /** The live rows that no call has returned since {@link #forgetIndexed}. */
  RoaringBitmap takeUnindexed() {
    RoaringBitmap fresh = RoaringBitmap.bitmapOfRange(indexedRows, sealedRows);
    indexedRows = sealedRows;
    fresh.andNot(dead());
    return fresh;
  }

  void forgetIndexed() {
    indexedRows = 0;
  }

  @Override
  RoaringBitmap positions() {
    return RoaringBitmap.bitmapOfRange(0, sealedRows);
  }

  @Override
  @Nullable FileGroup group() {
    return group;
  }

  @Override
  void read(List<Field> fields, RoaringBitmap wanted, CellFileReader.Rows taker) {
    Projection projection = new Projection(schema, fields);
    rows.read(wanted, (position, row) -> taker.accept(position, projection.cellsOf(row)));
  }

  /** As {@link #readLive}, without decoding the rows that already have these fields. */
  void copyLive(List<Field> fields, Consumer<CellReader> taker) {
    Projection projection = new Projection(schema, fields);
    rows.read(livePositions(), (position, row) -> taker.accept(projection.of(row)));
  }
}
