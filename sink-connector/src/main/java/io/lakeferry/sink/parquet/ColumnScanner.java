package io.lakeferry.sink.parquet;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.parquet.ChunkDecoder;
import io.lakeferry.common.parquet.ParquetPage;
import io.lakeferry.common.row.MalformedDataException;
import io.lakeferry.sink.index.KeyIndex;
import io.lakeferry.sink.work.MemoryAllowance;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.ObjIntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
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
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/**
 * The column scanner decodes whole columns of a Parquet file into batches, at about ten times the
 * speed of Parquet's own reader. It knows only the encodings that Lakeferry and most engines write,
 * and only short values, which is what keys are.
 */
record ColumnScanner(ParquetFileReader file, List<ColumnDescriptor> stored, TableSchema schema) {
  private static final int BATCH_ROWS = KeyIndex.MAX_STRETCH_SPAN;
  private static final int MAX_MEAN_BYTES = 256;

  /**
   * A chunk's size does not show what its dictionary stands for, or how unevenly its values are
   * sized.
   */
  private static final int MAX_BATCH_BYTES = 4 << 20;

  boolean canScan() {
    Set<ColumnPath> paths =
        stored.stream().map(column -> ColumnPath.get(column.getPath())).collect(Collectors.toSet());
    return file.getRowGroups().stream().allMatch(group -> fitsAllowance(group, paths))
        && IntStream.range(0, stored.size())
            .allMatch(i -> suits(stored.get(i), schema.columns().get(i).type()));
  }

  private static boolean fitsAllowance(BlockMetaData group, Set<ColumnPath> paths) {
    long bytes =
        group.getColumns().stream()
            .filter(chunk -> paths.contains(chunk.getPath()))
            .mapToLong(ColumnChunkMetaData::getTotalSize)
            .sum();
    return bytes / 2 <= MemoryAllowance.rowGroupBytes(MemoryAllowance.current().bytes());
  }

  private boolean suits(ColumnDescriptor column, LakeType type) {
    // A float's bits depend on its width, which may have changed since the file was written.
    boolean sameCells =
        switch (type.kind()) {
          case FLOAT, DOUBLE, LIST, FIELDS -> false;
          default ->
              column.getPrimitiveType().getPrimitiveTypeName()
                      != PrimitiveType.PrimitiveTypeName.INT96
                  && (type.kind() != LakeType.Kind.DECIMAL
                      || column.getPrimitiveType().getPrimitiveTypeName()
                          != PrimitiveType.PrimitiveTypeName.BINARY);
        };
    ColumnPath path = ColumnPath.get(column.getPath());
    return sameCells
        && file.getRowGroups().stream()
            .flatMap(group -> group.getColumns().stream())
            .filter(chunk -> chunk.getPath().equals(path))
            .allMatch(ColumnScanner::suits);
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
   */
  boolean scan(long from, ObjIntConsumer<ColumnBatch> batches) throws IOException {
    ColumnBatch batch = new ColumnBatch(schema);
    long start = 0;
    for (int group = 0; group < file.getRowGroups().size(); group++) {
      long end = start + file.getRowGroups().get(group).getRowCount();
      if (end > from) {
        try (PageReadStore pages = file.readRowGroup(group)) {
          List<ChunkDecoder> decoders =
              stored.stream()
                  .map(
                      column ->
                          new ChunkDecoder(
                              FileColumnWriter.storageOf(column),
                              new PlainPages(pages.getPageReader(column))))
                  .toList();
          for (long first = start; first < end; first += BATCH_ROWS) {
            if (!read(decoders, (int) Math.min(BATCH_ROWS, end - first), batch)) {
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

  /** These are a chunk's pages as Parquet's reader decompresses them, the dictionary first. */
  private static final class PlainPages implements Iterator<ChunkDecoder.PlainPage> {
    private final PageReader pages;
    private @Nullable DictionaryPage dictionary;
    private long valuesLeft;

    PlainPages(PageReader pages) {
      this.pages = pages;
      this.dictionary = pages.readDictionaryPage();
      this.valuesLeft = pages.getTotalValueCount();
    }

    @Override
    public boolean hasNext() {
      return valuesLeft > 0;
    }

    @Override
    public ChunkDecoder.PlainPage next() {
      DictionaryPage entries = dictionary;
      if (entries != null) {
        dictionary = null;
        return plain(
            ParquetPage.Content.DICTIONARY, entries.getDictionarySize(), entries.getBytes());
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
        byte[] array = new byte[Math.toIntExact(bytes.size())];
        new DataInputStream(bytes.toInputStream()).readFully(array);
        return new ChunkDecoder.PlainPage(content, values, array);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
