package io.lakeferry.sink.parquet;

import io.lakeferry.common.parquet.PageCompressor;
import io.lakeferry.sink.work.MemoryAllowance;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.conf.HadoopParquetConfiguration;
import org.apache.parquet.conf.ParquetConfiguration;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/**
 * The options say how one table's Parquet files are compressed and divided into row groups.
 *
 * @param table its name, for errors
 * @param level for zstd
 * @param rowGroupBytes the compressed size of a row group. A writer's heap is at most about twice
 *     this, besides the row at hand.
 */
public record ParquetOptions(
    String table, CompressionCodecName codec, int level, long rowGroupBytes) {

  /** With the row groups that this thread's job has room for. */
  ParquetOptions withinAllowance() {
    long room = MemoryAllowance.rowGroupBytes(MemoryAllowance.current().bytes());
    return new ParquetOptions(table, codec, level, Math.min(rowGroupBytes, room));
  }

  /** Whether a source's row group of this size is as good as one that these options would give. */
  boolean takesCopies(long bytes) {
    return codec == CompressionCodecName.ZSTD
        && level == PageCompressor.FAST_LEVEL
        && bytes <= 2 * rowGroupBytes;
  }

  /** Left to itself, Parquet parses Hadoop's XML defaults for every file. */
  static ParquetConfiguration emptyConfiguration() {
    Configuration empty = new Configuration(false);
    empty.setClassLoader(ParquetOptions.class.getClassLoader());
    return new HadoopParquetConfiguration(empty);
  }
}
