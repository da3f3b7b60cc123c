package io.lakeferry.source.column;

import static java.util.Objects.requireNonNull;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.batch.ColumnVector;
import io.lakeferry.common.batch.RowWriter;
import io.lakeferry.common.model.Change;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.BatchObjects;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A row projection applies the column rules to a table's rows and changes. Every row passes one on
 * its way into a page. It is thread-safe, and copies no value that it leaves as it is.
 */
public final class RowProjection {
  private final List<ColumnMapping> columns;
  private final List<ColumnMapping> identity;
  private final TableSchema raw;
  private final TableSchema schema;
  private final boolean verbatim;

  RowProjection(TableSchema raw, List<ColumnMapping> columns) {
    this.raw = raw;
    this.columns = columns;
    this.identity = Arrays.stream(raw.identity()).mapToObj(columns::get).toList();
    List<Column> sent = columns.stream().map(ColumnMapping::sent).filter(Objects::nonNull).toList();
    this.schema = new TableSchema(sent, raw.key());
    this.verbatim = columns.stream().allMatch(ColumnMapping::isVerbatim);
  }

  /** That of the pages. */
  public TableSchema schema() {
    return schema;
  }

  List<ColumnMapping> mappings() {
    return columns;
  }

  /**
   * Returns a writer of raw rows that hands the target those that are sent. A column that no rule
   * touches goes straight into the target's vector. One thread uses it.
   */
  public RowWriter writingTo(RowWriter target) {
    return verbatim ? target : new ProjectingWriter(target);
  }

  /** The change as it is sent. */
  public Change apply(Change change) {
    if (verbatim) {
      return change;
    }
    if (change instanceof Change.Insert insert) {
      return new Change.Insert(cells(columns, insert.row()));
    }
    if (change instanceof Change.Delete delete) {
      return new Change.Delete(cells(identity, delete.key()));
    }
    if (change instanceof Change.Update update) {
      @Nullable Object[] oldKey = update.oldKey();
      @Nullable Object[] reread = update.reread();
      return new Change.Update(
          oldKey == null ? null : cells(identity, oldKey),
          cells(columns, update.row()),
          reread == null ? null : cells(columns, reread));
    }
    return change;
  }

  private static @Nullable Object[] cells(List<ColumnMapping> mappings, @Nullable Object[] raw) {
    @Nullable Object[] sent = new Object[raw.length];
    int count = 0;
    for (int i = 0; i < raw.length; i++) {
      if (mappings.get(i).sent() != null) {
        sent[count++] = mappings.get(i).apply(raw[i]);
      }
    }
    return count == sent.length ? sent : Arrays.copyOf(sent, count);
  }

  private final class ProjectingWriter implements RowWriter {
    private final RowWriter target;
    private final ColumnBatch batch;

    /** For each raw column, the target's vector, or null if the column is excluded. */
    private final List<@Nullable ColumnVector> sent = new ArrayList<>();

    ProjectingWriter(RowWriter target) {
      this.target = target;
      List<ColumnVector> vectors = new ArrayList<>();
      int next = 0;
      for (ColumnMapping column : columns) {
        ColumnVector to = column.sent() == null ? null : target.batch().column(next++);
        sent.add(to);
        vectors.add(
            column.isVerbatim()
                ? requireNonNull(to)
                : ColumnVector.forSingleRows(column.raw().type()));
      }
      this.batch = new ColumnBatch(raw, vectors, 0);
    }

    @Override
    public ColumnBatch batch() {
      return batch;
    }

    @Override
    public int maxRowsAtOnce() {
      return target.maxRowsAtOnce();
    }

    @Override
    public void endRow() {
      endRows(1);
    }

    @Override
    public void endRows(int count) {
      for (int i = 0; i < batch.width(); i++) {
        if (!columns.get(i).isVerbatim()) {
          ColumnVector to = sent.get(i);
          for (int row = 0; to != null && row < count; row++) {
            BatchObjects.append(to, columns.get(i).apply(BatchObjects.get(batch.column(i), row)));
          }
          batch.column(i).clear();
        }
      }
      target.endRows(count);
    }
  }
}
