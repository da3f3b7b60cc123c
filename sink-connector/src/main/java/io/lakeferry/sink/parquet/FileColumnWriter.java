package io.lakeferry.sink.parquet;

import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.parquet.ColumnChunk;
import io.lakeferry.common.parquet.ColumnEncoder;
import io.lakeferry.common.parquet.ColumnStorage;
import io.lakeferry.common.parquet.PageCompressor;
import io.lakeferry.common.parquet.ParquetPage;
import io.lakeferry.common.parquet.RowGroup;
import java.io.IOException;
import java.util.List;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.PrimitiveType;

/** This writer puts one column's chunks into a Parquet file, whoever has encoded their pages. */
final class FileColumnWriter {
  /** The name that files of Parquet's first page format use. */
  @SuppressWarnings("deprecation")
  static final Encoding DICTIONARY = Encoding.PLAIN_DICTIONARY;

  final ColumnEncoder encoder;
  final ColumnStatistics statistics;
  private final ColumnDescriptor stored;
  private final LakeType type;
  private final CompressionCodecName codec;
  private long writtenBytes;

  FileColumnWriter(
      ColumnDescriptor stored, Column column, ParquetOptions options, PageCompressor compressor) {
    this.stored = stored;
    this.type = column.type();
    this.codec = options.codec();
    this.encoder = new ColumnEncoder(options.table(), column, storageOf(stored), compressor);
    this.statistics = new ColumnStatistics(stored.getPrimitiveType());
  }

  static ColumnStorage storageOf(ColumnDescriptor stored) {
    PrimitiveType leaf = stored.getPrimitiveType();
    return ColumnStorage.of(
        ColumnStorage.Primitive.valueOf(leaf.getPrimitiveTypeName().name()),
        leaf.getTypeLength(),
        stored.getMaxDefinitionLevel(),
        stored.getMaxRepetitionLevel() > 0);
  }

  /**
   * Returns the pages that this column is to have for one column of a group, encoding them if need
   * be.
   */
  List<ParquetPage> pagesOf(RowGroup group, int place) {
    ColumnChunk chunk = group.columns().get(place);
    if (chunk.pages().isEmpty()) {
      encoder.writeNulls(group.rows());
    } else if (chunk.column().type().equals(type)
        && ColumnStorage.of(chunk.column()).equals(encoder.storage())) {
      return chunk.pages();
    } else {
      group.only(place).forEachBatch(batch -> encoder.write(batch.column(0), batch.size()));
    }
    return encoder.endChunk();
  }

  void writeChunk(List<ParquetPage> pages, ParquetFileWriter file) throws IOException {
    long start = file.getPos();
    long values =
        pages.stream()
            .filter(page -> page.content() != ParquetPage.Content.DICTIONARY)
            .mapToLong(ParquetPage::values)
            .sum();
    file.startColumn(stored, values, codec);
    for (ParquetPage page : pages) {
      BytesInput bytes =
          BytesInput.concat(page.compressed().stream().map(BytesInput::from).toList());
      if (page.content() == ParquetPage.Content.DICTIONARY) {
        file.writeDictionaryPage(
            new DictionaryPage(bytes, page.plainBytes(), page.values(), DICTIONARY));
      } else {
        file.writeDataPage(
            page.values(),
            page.plainBytes(),
            bytes,
            statistics.add(page.statistics()),
            page.rows(),
            Encoding.RLE,
            Encoding.RLE,
            page.content() == ParquetPage.Content.IDS ? DICTIONARY : Encoding.PLAIN);
      }
    }
    file.endColumn();
    writtenBytes += file.getPos() - start;
  }

  long writtenBytes() {
    return writtenBytes;
  }
}
