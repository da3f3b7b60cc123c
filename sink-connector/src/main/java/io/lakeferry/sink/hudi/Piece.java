package io.lakeferry.sink.hudi;

import io.lakeferry.sink.parquet.CellFileReader;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Rows that lie together and each have a position, with the positions of those that are gone. */
abstract class Piece {
  private final RoaringBitmap dead = new RoaringBitmap();

  /** Every position, dead or not. */
  abstract RoaringBitmap positions();

  /** A field that the piece lacks is NULL. */
  abstract void read(List<Field> fields, RoaringBitmap positions, CellFileReader.Rows rows);

  /** The file group that the rows belong to, or null if they are new. */
  abstract @Nullable FileGroup group();

  final RoaringBitmap dead() {
    return dead;
  }

  final long liveRows() {
    return positions().getLongCardinality() - dead.getLongCardinality();
  }

  final RoaringBitmap livePositions() {
    return RoaringBitmap.andNot(positions(), dead);
  }

  final void readLive(List<Field> fields, CellFileReader.Rows rows) {
    read(fields, livePositions(), rows);
  }
}
