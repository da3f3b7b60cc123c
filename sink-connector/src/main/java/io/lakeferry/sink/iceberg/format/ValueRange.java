package io.lakeferry.sink.iceberg.format;

import java.util.Comparator;
import java.util.Objects;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * One column's counts and bounds in one file. The key index and readers skip files by them, and
 * Iceberg's Avro and ORC writers do not give exact ones for every type.
 */
final class ValueRange {
  /** Bounds stay in memory until the file is finished. */
  private static final int LONGEST_BOUND = 256;

  private final @Nullable Comparator<Object> order;
  private long nulls;
  private long nans;
  private @Nullable Object least;
  private @Nullable Object most;

  ValueRange(FileColumn column) {
    Type type = IcebergTypes.toIceberg(column.type(), column.field());
    this.order = type.isPrimitiveType() ? Comparators.forType(type.asPrimitiveType()) : null;
  }

  void add(@Nullable Object value) {
    if (value == null) {
      nulls++;
    } else if ((value instanceof Float f && f.isNaN())
        || (value instanceof Double d && d.isNaN())) {
      nans++;
    } else if (order != null) {
      if (least == null || order.compare(value, least) < 0) {
        least = FileMetrics.lowerBound(value, LONGEST_BOUND);
      }
      if (most == null || order.compare(value, most) > 0) {
        most = Objects.requireNonNullElse(FileMetrics.upperBound(value, LONGEST_BOUND), value);
      }
    }
  }

  FileMetrics.Summary summary() {
    return new FileMetrics.Summary(nulls, nans, least, most, null);
  }
}
