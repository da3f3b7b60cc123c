package io.lakeferry.sink.document;

import io.lakeferry.common.model.TableId;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.sink.lake.LakeTable;
import io.lakeferry.sink.lake.TableEdit;
import io.lakeferry.sink.lake.TableState;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;

/**
 * A lake table that also takes columns of type {@link LakeType#FIELDS}. The table beneath sees a
 * column for each field, and a text column for what is left over.
 */
public final class DocumentTable implements LakeTable {
  private final LakeTable lake;
  private final TableId table;
  private final Misfits misfits;

  public DocumentTable(LakeTable lake, TableId table) {
    this(lake, table, count -> {});
  }

  /** The counter hears of the values that each commit has kept as leftovers. */
  public DocumentTable(LakeTable lake, TableId table, LongConsumer counter) {
    this.lake = lake;
    this.table = table;
    this.misfits = new Misfits(table, counter);
  }

  @Override
  public TableState read() {
    return lake.read();
  }

  @Override
  public TableEdit replace(TableSchema schema) {
    SpreadColumns columns = new SpreadColumns(table, List.of(), Map.of());
    TableSchema spread = columns.adopt(schema);
    return new DocumentEdit(table, lake.replace(spread), columns, misfits);
  }

  @Override
  public TableEdit change() {
    TableEdit edit = lake.change();
    try {
      Map<String, List<SpreadColumn>> stored =
          edit.note().map(note -> SpreadNote.fromJson(table, note)).orElse(Map.of());
      return new DocumentEdit(
          table, edit, new SpreadColumns(table, edit.columnNames(), stored), misfits);
    } catch (RuntimeException e) {
      edit.close();
      throw e;
    }
  }

  /**
   * For each column, how many values that were meant for it this writer has committed as leftovers.
   * Fields that have no column count under the column that holds them.
   */
  public Map<String, Long> misfits() {
    return misfits.totals();
  }

  @Override
  public void upkeep(TableState expected) {
    lake.upkeep(expected);
  }

  @Override
  public void close() {
    misfits.logTotals();
    lake.close();
  }
}
