package io.lakeferry.sink.parquet;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.parquet.ChunkDecoder;
import io.lakeferry.common.parquet.ColumnStorage;
import io.lakeferry.common.parquet.ParquetPage;
import io.lakeferry.common.row.MalformedDataException;
import io.lakeferry.sink.index.KeyIndex;
import io.lakeferry.sink.work.MemoryAllowance;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.ObjIntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.common.utils.Utils;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.EncodingStats;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * The column scanner decodes whole columns of a Parquet file into batches, at about ten times the
 * speed of Parquet's own reader. It knows only the encodings that Lakeferry and most engines write,
 * and neither lists nor huge values.
 *
 * @param stored for each column of the schema, the file's, or null if the file lacks it
 */
record ColumnScanner(
    ParquetFileReader file, List<@Nullable ColumnDescriptor> stored, TableSchema schema) {
  private static final int MAX_BATCH_ROWS = KeyIndex.MAX_STRETCH_SPAN;
  private static final int MAX_MEAN_BYTES = 16 << 10;

  /**
   * A chunk's size does not show what its dictionary stands for, or how unevenly its values are
   * sized.
   */
  private static final int MAX_BATCH_BYTES = 4 << 20;

  boolean canScan() {
    return IntStream.range(0, stored.size())
            .allMatch(i -> holds(stored.get(i), schema.columns().get(i).type()))
        && file.getRowGroups().stream().allMatch(this::suits);
  }

  private List<ColumnChunkMetaData> chunksOf(BlockMetaData group) {
    Set<ColumnPath> paths =
        stored.stream()
            .filter(Objects::nonNull)
            .map(column -> ColumnPath.get(column.getPath()))
            .collect(Collectors.toSet());
    return group.getColumns().stream().filter(chunk -> paths.contains(chunk.getPath())).toList();
  }

  private boolean suits(BlockMetaData group) {
    List<ColumnChunkMetaData> chunks = chunksOf(group);
    long bytes = chunks.stream().mapToLong(ColumnChunkMetaData::getTotalSize).sum();
    return bytes / 2 <= MemoryAllowance.rowGroupBytes(MemoryAllowance.current().bytes())
        && chunks.stream().allMatch(ColumnScanner::suits);
  }

  /** A float's bits depend on its width, which may have changed since the file was written. */
  private static boolean holds(@Nullable ColumnDescriptor column, LakeType type) {
    if (column == null) {
      return true;
    }
    PrimitiveTypeName primitive = column.getPrimitiveType().getPrimitiveTypeName();
    boolean integer = primitive == PrimitiveTypeName.INT32 || primitive == PrimitiveTypeName.INT64;
    return switch (type.kind()) {
      case BOOLEAN -> primitive == PrimitiveTypeName.BOOLEAN;
      case INT, LONG, DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> integer;
      case FLOAT -> primitive == PrimitiveTypeName.FLOAT;
      case DOUBLE -> primitive == PrimitiveTypeName.DOUBLE;
      case DECIMAL -> integer || primitive == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
      case STRING, BINARY -> primitive == PrimitiveTypeName.BINARY;
      case LIST, FIELDS -> false;
    };
  }

  private static boolean suits(ColumnChunkMetaData chunk) {
    EncodingStats pages = chunk.getEncodingStats();
    return pages != null
        && !pages.usesV2Pages()
        && pages.getDataEncodings().stream()
            .allMatch(encoding -> encoding == Encoding.PLAIN || encoding.usesDictionary())
        && chunk.getTotalUncompressedSize() / MAX_MEAN_BYTES <= chunk.getValueCount();
  }

  /**
   * Begins with the row group that has this position. Returns false if it had to stop at values
   * that are too long.
   *
   * @param room is given back after each row group
   */
  boolean scan(long from, MemoryAllowance.LargeRows room, ObjIntConsumer<ColumnBatch> batches)
      throws IOException {
    ColumnBatch batch = new ColumnBatch(schema);
    long start = 0;
    for (int group = 0; group < file.getRowGroups().size(); group++) {
      long end = start + file.getRowGroups().get(group).getRowCount();
      if (end > from) {
        try (room;
            PageReadStore pages = file.readRowGroup(group)) {
          List<ChunkDecoder> decoders =
              IntStream.range(0, stored.size()).mapToObj(i -> decoder(i, pages)).toList();
          int step = batchRows(file.getRowGroups().get(group));
          for (long first = start; first < end; first += step) {
            if (!read(decoders, (int) Math.min(step, end - first), batch)) {
              return false;
            }
            batches.accept(batch, (int) first);
          }
        }
      }
      start = end;
    }
    return true;
  }

  private ChunkDecoder decoder(int place, PageReadStore pages) {
    ColumnDescriptor column = stored.get(place);
    return column == null
        ? new ChunkDecoder(
            ColumnStorage.of(schema.columns().get(place)), Collections.emptyIterator())
        : new ChunkDecoder(
            FileColumnWriter.storageOf(column), new PlainPages(pages.getPageReader(column)));
  }

  /** So many that rows of several times the mean size still fit a batch. */
  private int batchRows(BlockMetaData group) {
    long bytes =
        chunksOf(group).stream().mapToLong(ColumnChunkMetaData::getTotalUncompressedSize).sum();
    long meanRowBytes =
        bytes / Math.max(1, group.getRowCount()) + (long) Long.BYTES * stored.size();
    return (int) Math.max(1, Math.min(MAX_BATCH_ROWS, MAX_BATCH_BYTES / 4 / meanRowBytes));
  }

  private static boolean read(List<ChunkDecoder> decoders, int rows, ColumnBatch batch) {
    batch.clear();
    ChunkDecoder.Budget budget = new ChunkDecoder.Budget(MAX_BATCH_BYTES);
    try {
      for (int i = 0; i < decoders.size(); i++) {
        decoders.get(i).read(rows, batch.column(i), budget);
      }
    } catch (MalformedDataException e) {
      if (budget.isOverdrawn()) {
        return false;
      }
      throw e;
    }
    batch.endRows(rows);
    return true;
  }

  /** It makes no copy of bytes that are a whole array. */
  @SuppressWarnings("ByteBufferBackingArray") // Its length shows that the buffer spans it.
  static byte[] arrayOf(BytesInput bytes) throws IOException {
    int size = Math.toIntExact(bytes.size());
    if (size == 0) {
      return new byte[0];
    }
    ByteBuffer buffer = bytes.toInputStream().slice(size);
    return buffer.hasArray() && buffer.array().length == size
        ? buffer.array()
        : Utils.toArray(buffer);
  }

  /** These are a chunk's pages as Parquet's reader decompresses them, the dictionary first. */
  private static final class PlainPages implements Iterator<ChunkDecoder.PlainPage> {
    private final PageReader pages;
    private ChunkDecoder.@Nullable PlainPage dictionary;
    private long valuesLeft;

    PlainPages(PageReader pages) {
      this.pages = pages;
      // Most codecs give a stream, which must be read before their one decompressor gets another
      // page.
      DictionaryPage entries = pages.readDictionaryPage();
      this.dictionary =
          entries == null
              ? null
              : plain(
                  ParquetPage.Content.DICTIONARY, entries.getDictionarySize(), entries.getBytes());
      this.valuesLeft = pages.getTotalValueCount();
    }

    @Override
    public boolean hasNext() {
      return valuesLeft > 0;
    }

    @Override
    public ChunkDecoder.PlainPage next() {
      ChunkDecoder.PlainPage entries = dictionary;
      if (entries != null) {
        dictionary = null;
        return entries;
      }
      DataPageV1 page = (DataPageV1) pages.readPage();
      valuesLeft -= page.getValueCount();
      return plain(
          page.getValueEncoding().usesDictionary()
              ? ParquetPage.Content.IDS
              : ParquetPage.Content.PLAIN,
          page.getValueCount(),
          page.getBytes());
    }

    private static ChunkDecoder.PlainPage plain(
        ParquetPage.Content content, int values, BytesInput bytes) {
      try {
        return new ChunkDecoder.PlainPage(content, values, arrayOf(bytes));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
