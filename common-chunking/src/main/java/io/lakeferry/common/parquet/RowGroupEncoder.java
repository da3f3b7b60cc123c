package io.lakeferry.common.parquet;

import io.lakeferry.common.TableException;
import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.batch.ColumnVector;
import io.lakeferry.common.batch.DocumentFields;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.FieldKind;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The row group encoder gathers batches of one schema into one row group after another. */
public final class RowGroupEncoder implements AutoCloseable {
  private static final int FEW_FIELDS = 64;
  private static final int MIN_VALUES_PER_FIELD = 4;

  private final TableSchema schema;
  private final PageCompressor compressor;
  private final List<ColumnEncoder> columns = new ArrayList<>();

  /** For each column, the fields that its documents have had in this group. */
  private final List<List<FieldEncoder>> fields = new ArrayList<>();

  private final List<Integer> batchRows = new ArrayList<>();
  private int fieldCount;
  private int rows;

  private static final class FieldEncoder {
    private final byte[] path;
    private final FieldKind kind;
    private final ColumnEncoder values;
    private int rows;

    FieldEncoder(DocumentFields.Field field, PageCompressor compressor) {
      this.path = field.path();
      this.kind = field.kind();
      this.values = encoderOf(ColumnChunk.columnOf(kind), compressor);
    }

    boolean isFor(DocumentFields.Field field) {
      return kind == field.kind() && Arrays.equals(path, field.path());
    }
  }

  /** The size at which the caller means to end a group sets the size of the pages. */
  public RowGroupEncoder(TableSchema schema, long rowGroupBytes) {
    this.schema = schema;
    this.compressor = new PageCompressor(PageCompressor.FAST_LEVEL, rowGroupBytes);
    compressor.serve(schema.columns().size());
    for (Column column : schema.columns()) {
      columns.add(encoderOf(column, compressor));
      fields.add(new ArrayList<>());
    }
  }

  private static ColumnEncoder encoderOf(Column column, PageCompressor compressor) {
    return new ColumnEncoder("", column, ColumnStorage.of(column), compressor);
  }

  /**
   * Whether chunks can hold the batch. They cannot if its documents share few names, or if a cell
   * does not fit its column. Such a cell has to reach the sink, which names its lake table.
   */
  public boolean takes(ColumnBatch batch) {
    for (int i = 0; i < batch.width(); i++) {
      ColumnVector vector = batch.column(i);
      LakeType type = vector.type();
      if (LakeType.FIELDS.equals(type.element())
          || (type.equals(LakeType.FIELDS) && !suitsChunks(vector.fields(), batch.size()))) {
        return false;
      }
      try {
        columns.get(i).check(vector, batch.size());
      } catch (TableException misfit) {
        return false;
      }
    }
    return true;
  }

  /** Where names are data, as in a map by id, a chunk for each would be larger than its values. */
  private static boolean suitsChunks(DocumentFields documents, int rows) {
    List<DocumentFields.Field> all = documents.withVectors();
    return documents.overflowSize() == 0
        && (all.size() <= FEW_FIELDS
            || all.stream().mapToLong(field -> field.values().countValues(0, rows)).sum()
                >= (long) Math.min(rows, MIN_VALUES_PER_FIELD) * all.size());
  }

  /** Whether the open group can take the batch's fields, within the limit on their number. */
  public boolean hasRoomForFields(ColumnBatch batch) {
    int added = 0;
    for (int i = 0; i < batch.width(); i++) {
      int next = 0;
      for (DocumentFields.Field field : fieldsOf(batch.column(i))) {
        int place = find(fields.get(i), next, field);
        added += place < 0 ? 1 : 0;
        next = Math.max(next, place + 1);
      }
    }
    return fieldCount + added <= ColumnBatch.MAX_FIELDS;
  }

  private static List<DocumentFields.Field> fieldsOf(ColumnVector vector) {
    return vector.type().equals(LakeType.FIELDS) ? vector.fields().withVectors() : List.of();
  }

  private static int find(List<FieldEncoder> known, int from, DocumentFields.Field field) {
    for (int i = from; i < known.size(); i++) {
      if (known.get(i).isFor(field)) {
        return i;
      }
    }
    return -1;
  }

  /** Adds a batch that it {@link #takes}. */
  public void add(ColumnBatch batch) {
    for (int i = 0; i < batch.width(); i++) {
      columns.get(i).writeChecked(batch.column(i), batch.size());
      addFields(fieldsOf(batch.column(i)), fields.get(i), batch.size());
    }
    batchRows.add(batch.size());
    rows += batch.size();
  }

  /**
   * A field that comes out of the order so far gets another chunk, so documents keep their order.
   */
  private void addFields(List<DocumentFields.Field> added, List<FieldEncoder> known, int count) {
    int next = 0;
    for (DocumentFields.Field field : added) {
      int place = find(known, next, field);
      if (place < 0) {
        place = next;
        compressor.serve(columns.size() + ++fieldCount);
        known.add(place, new FieldEncoder(field, compressor));
      }
      FieldEncoder encoder = known.get(place);
      encoder.values.writeNulls(rows - encoder.rows);
      encoder.values.writeChecked(field.values(), count);
      encoder.rows = rows + count;
      next = place + 1;
    }
  }

  /** The rows of the open group. */
  public int rows() {
    return rows;
  }

  /** Whether the open group has reached this size, or as much as a sink may need to decode it. */
  public boolean isFull(long rowGroupBytes) {
    long largestPages = 0;
    for (int i = 0; i < columns.size(); i++) {
      largestPages += columns.get(i).largestPageBytes();
      for (FieldEncoder field : fields.get(i)) {
        largestPages += field.values.largestPageBytes();
      }
    }
    return compressor.heapBytes() >= rowGroupBytes
        || largestPages >= RowGroupCodec.MAX_OPEN_BYTES / 3;
  }

  /** Ends the open group, which must have rows. */
  public RowGroup take() {
    List<ColumnChunk> chunks = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      chunks.add(
          new ColumnChunk(
              schema.columns().get(i),
              columns.get(i).endChunk(),
              fields.get(i).stream().map(this::endField).toList()));
      fields.get(i).clear();
    }
    RowGroup group = new RowGroup(schema, List.copyOf(batchRows), chunks);
    compressor.rowGroupEnded();
    batchRows.clear();
    fieldCount = 0;
    rows = 0;
    return group;
  }

  private ColumnChunk.FieldChunk endField(FieldEncoder field) {
    field.values.writeNulls(rows - field.rows);
    return new ColumnChunk.FieldChunk(
        field.path,
        field.kind,
        new ColumnChunk(ColumnChunk.columnOf(field.kind), field.values.endChunk(), List.of()));
  }

  @Override
  public void close() {
    compressor.close();
  }
}
