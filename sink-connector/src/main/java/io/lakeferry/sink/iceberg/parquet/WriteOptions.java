package io.lakeferry.sink.iceberg.parquet;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/**
 * How one table's files are written.
 *
 * @param table its name, for errors
 * @param level for zstd
 * @param rowGroupBytes the compressed size of a row group. A writer's heap is at most about twice
 *     this, besides the row at hand.
 */
public record WriteOptions(
    String table,
    CompressionCodecName codec,
    int level,
    long rowGroupBytes,
    MetricsConfig metrics) {
  private static final int FAST_LEVEL = 1;
  private static final int SMALLEST_PAGE = 4 << 10;
  private static final int LARGEST_PAGE = 1 << 20;

  /**
   * Follows a table's properties as far as the heap allows.
   *
   * @throws IllegalArgumentException if a property has a value that cannot be followed
   */
  public static WriteOptions of(
      String table, Map<String, String> properties, Schema schema, long mostRowGroupBytes) {
    String codec = properties.getOrDefault(TableProperties.PARQUET_COMPRESSION, "zstd");
    if (!List.of("zstd", "snappy", "gzip", "uncompressed")
        .contains(codec.toLowerCase(Locale.ROOT))) {
      throw new IllegalArgumentException(
          "%s is %s, and must be zstd, snappy, gzip or uncompressed"
              .formatted(TableProperties.PARQUET_COMPRESSION, codec));
    }
    long rowGroupBytes =
        number(properties, TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, Integer.MAX_VALUE);
    return new WriteOptions(
        table,
        CompressionCodecName.fromConf(codec),
        number(properties, TableProperties.PARQUET_COMPRESSION_LEVEL, FAST_LEVEL),
        Math.min(rowGroupBytes, mostRowGroupBytes),
        MetricsConfig.from(properties, schema, SortOrder.unsorted()));
  }

  private static int number(Map<String, String> properties, String name, int otherwise) {
    try {
      return PropertyUtil.propertyAsInt(properties, name, otherwise);
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(name + " must be a whole number", e);
    }
  }

  /** Every column has an open page and a dictionary, so wide tables get smaller ones. */
  int pageBytes(int columns) {
    return (int) Math.max(SMALLEST_PAGE, Math.min(LARGEST_PAGE, rowGroupBytes / 4 / columns));
  }
}
