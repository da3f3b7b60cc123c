package io.lakeferry.sink.iceberg.format;

import io.lakeferry.common.parquet.PageCompressor;
import io.lakeferry.sink.parquet.ParquetOptions;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/**
 * These options say how one table's files are written, and which of their metrics its manifests
 * keep.
 *
 * @param format that of the data files; position deletes are Parquet whatever it is
 */
public record WriteOptions(
    String table,
    CompressionCodecName codec,
    int level,
    long rowGroupBytes,
    MetricsConfig metrics,
    FileFormat format,
    String orcCodec,
    String avroCodec) {
  /**
   * Follows a table's properties as far as the heap allows.
   *
   * @throws IllegalArgumentException if a property has a value that cannot be followed
   */
  public static WriteOptions of(
      String table,
      Map<String, String> properties,
      Schema schema,
      long maxRowGroupBytes,
      FileFormat format) {
    String codec = codec(properties, TableProperties.PARQUET_COMPRESSION, "gzip", "uncompressed");
    long rowGroupBytes =
        number(properties, TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, Integer.MAX_VALUE);
    return new WriteOptions(
        table,
        CompressionCodecName.fromConf(codec),
        number(properties, TableProperties.PARQUET_COMPRESSION_LEVEL, PageCompressor.FAST_LEVEL),
        Math.min(rowGroupBytes, maxRowGroupBytes),
        MetricsConfig.from(properties, schema, SortOrder.unsorted()),
        format,
        codec(properties, TableProperties.ORC_COMPRESSION, "zlib", "none"),
        codec(properties, TableProperties.AVRO_COMPRESSION, "gzip", "uncompressed"));
  }

  /** Each format has its own words for deflate and for no compression. */
  private static String codec(
      Map<String, String> properties, String name, String deflate, String none) {
    String given = properties.getOrDefault(name, "zstd");
    String codec = given.toLowerCase(Locale.ROOT);
    if (!List.of("zstd", "snappy", deflate, none).contains(codec)) {
      throw new IllegalArgumentException(
          "%s is %s, and must be zstd, snappy, %s or %s".formatted(name, given, deflate, none));
    }
    return codec;
  }

  private static int number(Map<String, String> properties, String name, int otherwise) {
    try {
      return PropertyUtil.propertyAsInt(properties, name, otherwise);
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(name + " must be a whole number", e);
    }
  }

  ParquetOptions file() {
    return new ParquetOptions(table, codec, level, rowGroupBytes);
  }
}
