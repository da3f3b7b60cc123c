package io.lakeferry.common.batch;

import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import java.util.List;
import java.util.stream.Stream;

/**
 * A batch holds some rows of one schema, as a vector for each column. To add a row, append a value
 * to each vector and call {@link #endRow}. It is not thread-safe.
 */
public final class ColumnBatch {
  /**
   * The number of cells that batches are kept within, where each field of their documents counts as
   * a column. A NULL takes as much memory as a number, so this is what bounds sparse rows.
   */
  public static final int MAX_CELLS = 600_000;

  /** Finding a field among more vectors than this would cost more than naming it in each row. */
  public static final int MAX_FIELDS = 1000;

  private final TableSchema schema;
  private final ColumnVector[] columns;
  private int size;

  /** Makes an empty batch. */
  public ColumnBatch(TableSchema schema) {
    this(schema, vectors(schema, new FieldBudget(schema.columns().size(), MAX_FIELDS)), 0);
  }

  /** Makes a batch of the first rows of these vectors, which it shares and does not copy. */
  public ColumnBatch(TableSchema schema, List<ColumnVector> columns, int size) {
    if (columns.size() != schema.columns().size()) {
      throw new IllegalArgumentException("A batch needs one vector for each column");
    }
    this.schema = schema;
    this.columns = columns.toArray(ColumnVector[]::new);
    this.size = size;
  }

  /**
   * Makes an empty batch for one row at a time. The fields of its documents get no vectors of their
   * own, which would have to be made again for each row.
   */
  public static ColumnBatch forSingleRows(TableSchema schema) {
    return new ColumnBatch(schema, vectors(schema, new FieldBudget(0, 0)), 0);
  }

  private static List<ColumnVector> vectors(TableSchema schema, FieldBudget budget) {
    return schema.columns().stream()
        .map(column -> new ColumnVector(column.type(), budget))
        .toList();
  }

  public TableSchema schema() {
    return schema;
  }

  /** The number of rows. */
  public int size() {
    return size;
  }

  /** The number of columns. */
  public int width() {
    return columns.length;
  }

  public ColumnVector column(int index) {
    return columns[index];
  }

  /** Counts the row whose values have been appended to the vectors. */
  public void endRow() {
    size++;
  }

  /** Does the same for several rows. */
  public void endRows(int count) {
    size += count;
  }

  /** See {@link ColumnVector#variableBytes}. */
  public long variableBytes() {
    long bytes = 0;
    for (ColumnVector column : columns) {
      bytes += column.variableBytes();
    }
    return bytes;
  }

  /** The number of vectors that have a slot for each row, with those of its documents' fields. */
  public int vectorCount() {
    int count = columns.length;
    for (ColumnVector column : columns) {
      count +=
          column.type().kind() == LakeType.Kind.FIELDS ? column.fields().withVectors().size() : 0;
    }
    return count;
  }

  /** Copies a row of a batch with the same types into the vectors, without ending the row. */
  public void appendValues(ColumnBatch source, int row) {
    for (int i = 0; i < columns.length; i++) {
      columns[i].appendFrom(source.columns[i], row);
    }
  }

  /** Copies some rows of a batch with the same types, a column at a time. */
  public void appendRows(ColumnBatch source, int[] rows, int count) {
    for (int i = 0; i < columns.length; i++) {
      columns[i].appendFrom(source.columns[i], rows, count);
    }
    size += count;
  }

  /** Returns a copy of the rows from one up to another, or this batch if those are all its rows. */
  public ColumnBatch slice(int from, int to) {
    if (from == 0 && to == size) {
      return this;
    }
    ColumnBatch slice = new ColumnBatch(schema);
    for (int row = from; row < to; row++) {
      slice.appendValues(this, row);
      slice.endRow();
    }
    return slice;
  }

  /** Returns a batch that shares these vectors, and has more columns after them. */
  public ColumnBatch withColumns(TableSchema wider, List<ColumnVector> added) {
    return new ColumnBatch(wider, Stream.concat(Stream.of(columns), added.stream()).toList(), size);
  }

  /**
   * Removes all rows. The vectors stay the same objects, and keep their arrays for the next rows.
   */
  public void clear() {
    for (ColumnVector column : columns) {
      column.clear();
    }
    size = 0;
  }
}
