package io.lakeferry.sink.iceberg.parquet;

import io.lakeferry.sink.parquet.ColumnStatistics;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.MetricsModes;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.BinaryUtil;
import org.apache.iceberg.util.UnicodeUtil;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;

/** Gathers what Iceberg's manifests say about the columns of one file. */
final class FileMetrics {
  private final MetricsConfig config;
  private final long rows;
  private final Map<Integer, Long> sizes = new HashMap<>();
  private final Map<Integer, Long> values = new HashMap<>();
  private final Map<Integer, Long> nulls = new HashMap<>();
  private final Map<Integer, Long> nans = new HashMap<>();
  private final Map<Integer, ByteBuffer> lower = new HashMap<>();
  private final Map<Integer, ByteBuffer> upper = new HashMap<>();
  private final Map<Integer, Type> types = new HashMap<>();

  FileMetrics(MetricsConfig config, long rows) {
    this.config = config;
    this.rows = rows;
  }

  void add(FileColumn column, ColumnStatistics statistics, long bytes) {
    Type type = IcebergTypes.toIceberg(column.type(), column.field());
    int id = type.isListType() ? type.asListType().elementId() : column.field().fieldId();
    MetricsModes.MetricsMode mode = config.columnMode(id);
    if (mode instanceof MetricsModes.None) {
      return;
    }
    sizes.put(id, bytes);
    if (type.isListType()) {
      return;
    }

    values.put(id, rows);
    nulls.put(id, statistics.nulls());
    if (type instanceof Types.FloatType || type instanceof Types.DoubleType) {
      nans.put(id, statistics.nans());
    }
    Statistics<?> bounds = statistics.ofFile();
    if (!(mode instanceof MetricsModes.Counts) && bounds.hasNonNullValue()) {
      int length = mode instanceof MetricsModes.Truncate cut ? cut.length() : Integer.MAX_VALUE;
      types.put(id, type);
      put(lower, id, type, lowerBound(value(type, bounds.genericGetMin()), length));
      put(upper, id, type, upperBound(value(type, bounds.genericGetMax()), length));
    }
  }

  private static void put(Map<Integer, ByteBuffer> to, int id, Type type, @Nullable Object bound) {
    if (bound != null) {
      to.put(id, Conversions.toByteBuffer(type, bound));
    }
  }

  private static Object value(Type type, Object stored) {
    if (type instanceof Types.DecimalType decimal) {
      return stored instanceof Binary wide
          ? new BigDecimal(new BigInteger(wide.getBytes()), decimal.scale())
          : BigDecimal.valueOf(((Number) stored).longValue(), decimal.scale());
    }
    if (stored instanceof Binary binary) {
      return type instanceof Types.StringType
          ? binary.toStringUsingUTF8()
          : ByteBuffer.wrap(binary.getBytes());
    }
    return stored;
  }

  private static Object lowerBound(Object least, int length) {
    if (least instanceof String text) {
      return UnicodeUtil.truncateStringMin(text, length);
    }
    return least instanceof ByteBuffer bytes ? BinaryUtil.truncateBinaryMin(bytes, length) : least;
  }

  /** Null if nothing that short is greater. */
  private static @Nullable Object upperBound(Object most, int length) {
    if (most instanceof String text) {
      return UnicodeUtil.truncateStringMax(text, length);
    }
    return most instanceof ByteBuffer bytes ? BinaryUtil.truncateBinaryMax(bytes, length) : most;
  }

  Metrics build() {
    return new Metrics(rows, sizes, values, nulls, nans, lower, upper, types);
  }
}
