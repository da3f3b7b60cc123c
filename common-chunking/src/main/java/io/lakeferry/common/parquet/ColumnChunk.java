package io.lakeferry.common.parquet;

import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.FieldKind;
import java.util.List;
import java.util.stream.Stream;

/**
 * A column chunk is one column's part of a row group, in the {@link ColumnStorage#of storage} that
 * pages use and compressed with zstd. One without pages is NULL in every row.
 *
 * @param fields for documents, a chunk for each path and kind, in the order that each document has
 */
public record ColumnChunk(Column column, List<ParquetPage> pages, List<FieldChunk> fields) {
  /** The values that one field of the documents has of one kind. */
  @SuppressWarnings("ArrayRecordComponent") // The path is only ever compared by its bytes.
  public record FieldChunk(byte[] path, FieldKind kind, ColumnChunk values) {}

  public static ColumnChunk ofNulls(Column column) {
    return new ColumnChunk(column, List.of(), List.of());
  }

  static Column columnOf(FieldKind kind) {
    return new Column("field", kind.lakeType(), true);
  }

  /** This chunk, and then those of its fields. */
  Stream<ColumnChunk> withFields() {
    return Stream.concat(Stream.of(this), fields.stream().map(FieldChunk::values));
  }
}
