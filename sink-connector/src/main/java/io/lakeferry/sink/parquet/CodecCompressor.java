package io.lakeferry.sink.parquet;

import io.lakeferry.common.parquet.PageCompressor;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/**
 * This compressor uses Parquet's own codecs, for a table whose properties ask for another than
 * zstd.
 */
final class CodecCompressor extends PageCompressor {
  private final CodecFactory codecs = new CodecFactory(ParquetOptions.emptyConfiguration(), 0);
  private final CompressionCodecName codec;

  private CodecCompressor(ParquetOptions options) {
    super(options.level(), options.rowGroupBytes());
    this.codec = options.codec();
  }

  static PageCompressor of(ParquetOptions options) {
    return options.codec() == CompressionCodecName.ZSTD
        ? new PageCompressor(options.level(), options.rowGroupBytes())
        : new CodecCompressor(options);
  }

  @Override
  protected void compress(List<ByteBuffer> parts, int plainBytes, OutputStream out)
      throws IOException {
    codecs.getCompressor(codec).compress(BytesInput.from(parts)).writeAllTo(out);
  }

  @Override
  public void close() {
    super.close();
    codecs.release();
  }
}
