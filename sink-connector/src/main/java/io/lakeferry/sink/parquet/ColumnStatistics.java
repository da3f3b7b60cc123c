package io.lakeferry.sink.parquet;

import io.lakeferry.common.parquet.PageStatistics;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/**
 * The column statistics turn the bounds and counts of one column's pages into Parquet's, and keep
 * those of the whole file for Iceberg.
 */
public final class ColumnStatistics {
  private final PrimitiveType type;
  private final Statistics<?> file;
  private long nans;

  ColumnStatistics(PrimitiveType type) {
    this.type = type;
    this.file = Statistics.createStats(type);
  }

  /** Counts a page for the file, and returns what the page's own header has to say. */
  Statistics<?> add(PageStatistics counted) {
    Statistics<?> page = Statistics.createStats(type);
    page.incrementNumNulls(counted.nulls());
    include(counted.min(), page);
    include(counted.max(), page);
    file.mergeStatistics(page);
    nans += counted.nans();
    // Iceberg's bounds leave NaN out. In Parquet's it tells readers not to trust them.
    if (counted.nans() > 0
        && type.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.FLOAT) {
      page.updateStats(Float.NaN);
    } else if (counted.nans() > 0
        && type.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.DOUBLE) {
      page.updateStats(Double.NaN);
    }
    return page;
  }

  private void include(byte @Nullable [] bound, Statistics<?> page) {
    if (bound == null) {
      return;
    }
    switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> page.updateStats(PageStatistics.bits(bound) != 0);
      case INT32 -> page.updateStats((int) PageStatistics.bits(bound));
      case INT64 -> page.updateStats(PageStatistics.bits(bound));
      case FLOAT -> page.updateStats((float) Double.longBitsToDouble(PageStatistics.bits(bound)));
      case DOUBLE -> page.updateStats(Double.longBitsToDouble(PageStatistics.bits(bound)));
      default -> page.updateStats(Binary.fromConstantByteArray(bound));
    }
  }

  public long nulls() {
    return file.getNumNulls();
  }

  public long nans() {
    return nans;
  }

  /** The bounds of the pages so far, without NaN. */
  public Statistics<?> ofFile() {
    return file;
  }
}
