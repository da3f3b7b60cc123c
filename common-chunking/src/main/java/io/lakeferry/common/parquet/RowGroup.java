package io.lakeferry.common.parquet;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.batch.ColumnVector;
import io.lakeferry.common.batch.DocumentFields;
import io.lakeferry.common.model.TableSchema;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A row group is some rows of a load as Parquet's column chunks. A source encodes it, and a sink
 * can copy it into a file without looking at a value.
 *
 * @param batchRows the sizes of the batches that it was made of. It is decoded into the same ones,
 *     since a dictionary can make a few bytes stand for more rows than the heap holds.
 */
public record RowGroup(TableSchema schema, List<Integer> batchRows, List<ColumnChunk> columns) {
  /** No batch of a source comes near it, but a forged group could repeat a long value or path. */
  private static final int MAX_BATCH_BYTES = 48 << 20;

  public int rows() {
    return batchRows.stream().mapToInt(Integer::intValue).sum();
  }

  /** The size of its pages after compression. */
  public long bytes() {
    return pages().mapToLong(ParquetPage::compressedBytes).sum();
  }

  Stream<ParquetPage> pages() {
    return columns.stream()
        .flatMap(ColumnChunk::withFields)
        .flatMap(chunk -> chunk.pages().stream());
  }

  /** The same rows in other chunks. */
  public RowGroup with(TableSchema other, List<ColumnChunk> chunks) {
    return new RowGroup(other, batchRows, chunks);
  }

  /** The same rows with only these columns. */
  public RowGroup only(int... places) {
    return with(
        new TableSchema(IntStream.of(places).mapToObj(schema.columns()::get).toList(), List.of()),
        IntStream.of(places).mapToObj(columns::get).toList());
  }

  /**
   * Decodes the rows. Each batch is valid only during its call.
   *
   * @throws MalformedDataException if the pages are not what their descriptions say
   */
  public void forEachBatch(Consumer<ColumnBatch> taker) {
    List<List<ChunkDecoder>> decoders =
        columns.stream().map(column -> column.withFields().map(ChunkDecoder::of).toList()).toList();
    ColumnBatch batch = new ColumnBatch(schema);
    for (int rows : batchRows) {
      batch.clear();
      ChunkDecoder.Budget budget = new ChunkDecoder.Budget(MAX_BATCH_BYTES);
      for (int i = 0; i < columns.size(); i++) {
        ColumnVector vector = batch.column(i);
        List<ColumnChunk.FieldChunk> fields = columns.get(i).fields();
        for (int f = 0; f < fields.size(); f++) {
          decodeField(fields.get(f), decoders.get(i).get(f + 1), rows, vector, budget);
        }
        decoders.get(i).get(0).read(rows, vector, budget);
        budget.spend((long) Long.BYTES * (rows - vector.size()));
        vector.padTo(rows);
      }
      batch.endRows(rows);
      taker.accept(batch);
    }
  }

  private static void decodeField(
      ColumnChunk.FieldChunk field,
      ChunkDecoder decoder,
      int rows,
      ColumnVector documents,
      ChunkDecoder.Budget budget) {
    ColumnVector values = new ColumnVector(field.kind().lakeType());
    decoder.read(rows, values, budget);
    if (values.size() > 0) {
      budget.spend((long) field.path().length * values.countValues(0, rows));
      documents.fields().add(new DocumentFields.Field(field.path(), field.kind(), values));
    }
  }
}
