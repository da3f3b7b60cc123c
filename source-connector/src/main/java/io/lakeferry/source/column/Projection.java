package io.lakeferry.source.column;

import static java.util.Objects.requireNonNull;

import io.lakeferry.common.model.Change;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.RowWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Maps a table's raw rows to those that are sent. Every row passes one on its way into a page. It
 * is thread-safe, and copies nothing if no value has to change.
 */
public final class Projection {
  private final List<Treatment> columns;
  private final List<Treatment> identity;
  private final TableSchema schema;
  private final boolean verbatim;

  Projection(TableSchema raw, List<Treatment> columns) {
    this.columns = columns;
    this.identity = Arrays.stream(raw.identity()).mapToObj(columns::get).toList();
    List<Column> sent = new ArrayList<>();
    columns.stream().filter(c -> c.sent() != null).forEach(c -> sent.add(requireNonNull(c.sent())));
    this.schema = new TableSchema(sent, raw.key());
    this.verbatim = columns.stream().allMatch(c -> c.sent() != null && c.convert() == null);
  }

  /** That of the pages. */
  public TableSchema schema() {
    return schema;
  }

  List<Treatment> treatments() {
    return columns;
  }

  /** Takes raw rows, and hands the target those that are sent. One thread uses it. */
  public RowWriter writingTo(RowWriter target) {
    if (verbatim) {
      return target;
    }
    CellWriter raw = new CellWriter();
    return new RowWriter() {
      @Override
      public CellWriter cells() {
        return raw;
      }

      @Override
      public void endRow() {
        copyRow(new CellReader(raw.buffer(), 0, raw.size()), target.cells());
        raw.clear();
        target.endRow();
      }
    };
  }

  private void copyRow(CellReader in, CellWriter out) {
    for (Treatment column : columns) {
      Column sent = column.sent();
      if (sent != null && column.convert() != null) {
        out.writeCell(sent.type(), column.apply(in.readCell(column.raw().type())));
      } else {
        int start = in.position();
        in.skipCell(column.raw().type());
        if (sent != null) {
          out.writeRaw(in.buffer(), start, in.position() - start);
        }
      }
    }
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

  private static @Nullable Object[] cells(List<Treatment> treatments, @Nullable Object[] raw) {
    @Nullable Object[] sent = new Object[raw.length];
    int count = 0;
    for (int i = 0; i < raw.length; i++) {
      if (treatments.get(i).sent() != null) {
        sent[count++] = treatments.get(i).apply(raw[i]);
      }
    }
    return count == sent.length ? sent : Arrays.copyOf(sent, count);
  }
}
