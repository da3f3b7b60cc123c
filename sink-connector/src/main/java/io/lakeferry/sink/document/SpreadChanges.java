package io.lakeferry.sink.document;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.model.Unchanged;
import io.lakeferry.common.row.BatchObjects;
import io.lakeferry.common.row.RowKey;
import io.lakeferry.sink.lake.NetChanges;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Spread changes are net changes whose documents have been spread over columns. Keys are never
 * documents, so they stay as they are.
 */
final class SpreadChanges extends ForwardingChanges {

  private final DocumentSpreader spreader;
  private final List<Column> source;
  private final ColumnBatch documents;

  /**
   * Stands for a document in an old row. An update that left the document unchanged hands it back,
   * and the stored cells are kept as they are, without being read as fields again.
   */
  @SuppressWarnings("ArrayRecordComponent") // Passed on, never compared.
  private record Stored(@Nullable Object[] row) {}

  SpreadChanges(NetChanges changes, DocumentSpreader spreader) {
    super(changes);

    this.spreader = spreader;
    this.source = changes.schema().columns();
    this.documents = ColumnBatch.forSingleRows(changes.schema());
    spreader.catchUp();
    changes.preview(
        row -> {
          if (!spreader.placeFields(row, null)) {
            spreader.learn(documentsOf(row));
          }
        });
    spreader.catchUp();
  }

  @Override
  public TableSchema schema() {
    return spreader.schema();
  }

  @Override
  public void preview(Consumer<@Nullable Object[]> newRow) {
    changes.preview(row -> newRow.accept(spread(row)));
  }

  @Override
  public void forEachRow(OldRows oldRows, Consumer<@Nullable Object[]> newRow) {
    changes.forEachRow(
        new OldRows() {
          @Override
          public void read(Set<RowKey> keys, BiConsumer<RowKey, @Nullable Object[]> found) {
            oldRows.read(keys, (key, old) -> found.accept(key, asSourceRow(old)));
          }

          @Override
          public boolean same(@Nullable Object[] old, @Nullable Object[] row) {
            return oldRows.same(spread(old), spread(row));
          }
        },
        row -> newRow.accept(spread(row)));
  }

  private @Nullable Object[] asSourceRow(@Nullable Object[] old) {
    @Nullable Object[] row = Arrays.copyOf(old, source.size());
    for (int i = 0; i < row.length; i++) {
      if (isDocument(i)) {
        row[i] = new Stored(old);
      }
    }
    return row;
  }

  private @Nullable Object[] spread(@Nullable Object[] row) {
    @Nullable Object[] cells = new Object[spreader.schema().columns().size()];
    if (!spreader.placeFields(row, cells)) {
      cells = BatchObjects.getRow(spreader.spread(documentsOf(row)), 0);
    }
    for (int i = 0; i < cells.length; i++) {
      int origin = spreader.origin(i);
      if (row[origin] instanceof Stored stored) {
        cells[i] = stored.row[i];
      } else if (!isDocument(origin) || row[origin] == Unchanged.VALUE) {
        cells[i] = row[origin];
      }
    }
    return cells;
  }

  /** Returns a batch of this row, with NULL for all but its new documents. */
  private ColumnBatch documentsOf(@Nullable Object[] row) {
    documents.clear();
    for (int i = 0; i < source.size(); i++) {
      if (isDocument(i) && row[i] instanceof byte[]) {
        BatchObjects.append(documents.column(i), row[i]);
      }
    }
    documents.endRow();
    return documents;
  }

  private boolean isDocument(int column) {
    return FieldColumns.isDocument(source.get(column));
  }
}
