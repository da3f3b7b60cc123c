package io.lakeferry.sink.iceberg.parquet;

import io.lakeferry.sink.parquet.FileOptions;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** How one table's files are written, and which of their metrics its manifests keep. */
public record WriteOptions(
    String table,
    CompressionCodecName codec,
    int level,
    long rowGroupBytes,
    MetricsConfig metrics) {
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
        number(properties, TableProperties.PARQUET_COMPRESSION_LEVEL, FileOptions.FAST_LEVEL),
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

  FileOptions file() {
    return new FileOptions(table, codec, level, rowGroupBytes);
  }
}
