package io.lakeferry.source.mysql.log.row;

import io.lakeferry.common.TableException;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableId;
import io.lakeferry.source.SourceSettings;
import io.lakeferry.source.database.LogEvent;
import io.lakeferry.source.database.ValueNotes;
import io.lakeferry.source.mysql.log.ddl.ColumnDefinition;
import io.lakeferry.source.mysql.log.ddl.TableDefinition;
import io.lakeferry.source.mysql.types.ColumnType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the rows of a table with one definition, once the binlog's own account agrees with it. */
public final class RowDecoder {
  private static final String DIFFERENT =
      "its columns in the binlog differ from those in the schema history";

  private final TableId table;
  private final TableDefinition definition;
  private final TableMap map;
  private final List<Function<Bytes, @Nullable Object>> readers = new ArrayList<>();
  private List<Column> layout = List.of();
  private LogEvent.@Nullable Unreadable refusal;

  public RowDecoder(
      TableId table,
      TableDefinition definition,
      TableMap map,
      SourceSettings settings,
      Charsets charsets,
      boolean mariaDb) {
    this.table = table;
    this.definition = definition;
    this.map = map;
    try {
      List<Storage> stored = map.columns();
      if (agrees(stored, mariaDb)) {
        plan(stored, settings, charsets);
      } else {
        refusal = new LogEvent.Unreadable(table, DIFFERENT, true);
      }
    } catch (IllegalArgumentException e) {
      refusal =
          new LogEvent.Unreadable(
              table, "Cannot mirror table " + table + ": " + e.getMessage(), false);
    }
  }

  public TableId table() {
    return table;
  }

  public boolean fits(TableDefinition other, TableMap otherMap) {
    return definition.equals(other) && Arrays.equals(map.description(), otherMap.description());
  }

  private boolean agrees(List<Storage> stored, boolean mariaDb) {
    List<ColumnDefinition> columns = definition.columns();
    Bytes names = map.optional(TableMap.COLUMN_NAMES).orElse(null);
    for (int i = 0; i < stored.size(); i++) {
      // MariaDB ends a row with a hidden hash for each long unique index.
      boolean agrees =
          i >= columns.size()
              ? mariaDb && stored.get(i).equals(new Storage(Storage.Form.INTEGER, Long.BYTES, 0))
              : stored.get(i).suits(columns.get(i).declared().type())
                  && (names == null
                      || names.text((int) names.packed()).equalsIgnoreCase(columns.get(i).name()));
      if (!agrees) {
        return false;
      }
    }
    return stored.size() >= columns.size();
  }

  private void plan(List<Storage> stored, SourceSettings settings, Charsets charsets) {
    Map<String, LakeType> hints = settings.typeHints(table);
    Labels labels = new Labels(map, charsets);
    List<Column> columns = new ArrayList<>();
    for (ColumnDefinition column : definition.columns()) {
      ColumnType type = labels.exact(column.declared().type());
      LakeType lakeType = type.lakeType(hints.get(column.name()));
      ValueNotes notes = settings.altered().notes(table, column.name());
      boolean key = definition.key().contains(column.name());
      readers.add(
          new Values(stored.get(columns.size()), type, lakeType, key, notes)
              .reader(charsets, labels.logged(type)));
      columns.add(new Column(column.name(), lakeType, true));
    }
    while (readers.size() < stored.size()) {
      readers.add(hash -> hash.little(Long.BYTES));
    }
    layout = List.copyOf(columns);
  }

  /** The body is read up to the table's number. */
  public void read(RowsKind kind, Bytes body, Consumer<LogEvent> out) {
    if (refusal != null) {
      out.accept(refusal);
      return;
    }
    body.skip(2);
    body.skip(kind.extra() ? (int) body.little(2) - 2 : 0);
    int count = (int) body.packed();
    boolean whole = count == readers.size() && !kind.partial();
    for (int image = kind.before() && kind.after() ? 2 : 1; image > 0; image--) {
      whole &= BitSet.valueOf(body.take((count + 7) / 8)).nextClearBit(0) >= count;
    }
    if (!whole) {
      out.accept(
          new LogEvent.Unreadable(
              table,
              "a session logged only parts of its rows (every session needs binlog_row_image=FULL and no binlog_row_value_options)",
              true));
      return;
    }
    try {
      Bytes rows = kind.compressed() ? body.inflate() : body;
      while (rows.remaining() > 0) {
        @Nullable Object[] before = kind.before() ? row(rows) : null;
        out.accept(
            new LogEvent.RowChanged(table, layout, before, kind.after() ? row(rows) : null, 0));
      }
    } catch (TableException e) {
      out.accept(new LogEvent.Unreadable(table, String.valueOf(e.getMessage()), false));
    } catch (IndexOutOfBoundsException | IllegalArgumentException e) {
      out.accept(new LogEvent.Unreadable(table, DIFFERENT, true));
    }
  }

  private @Nullable Object[] row(Bytes rows) {
    byte[] nulls = rows.take((readers.size() + 7) / 8);
    @Nullable Object[] row = new Object[readers.size()];
    for (int i = 0; i < row.length; i++) {
      row[i] = (nulls[i / 8] & (1 << (i % 8))) != 0 ? null : readers.get(i).apply(rows);
    }
    return row.length == layout.size() ? row : Arrays.copyOf(row, layout.size());
  }
}
