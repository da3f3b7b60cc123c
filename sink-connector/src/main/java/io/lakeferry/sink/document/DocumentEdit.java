package io.lakeferry.sink.document;

import io.lakeferry.common.model.TableId;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.sink.lake.Appender;
import io.lakeferry.sink.lake.EditGuard;
import io.lakeferry.sink.lake.EditRows;
import io.lakeferry.sink.lake.NetChanges;
import io.lakeferry.sink.lake.Progress;
import io.lakeferry.sink.lake.TableEdit;
import io.lakeferry.sink.lake.TableState;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Gives the lake's edit a column for each new field before the first row that has it. */
final class DocumentEdit implements TableEdit {
  private final TableEdit lake;
  private final SpreadColumns columns;
  private final Misfits misfits;
  private final EditGuard guard;
  private final Map<String, Long> uncommittedMisfits = new ConcurrentHashMap<>();

  DocumentEdit(TableId table, TableEdit lake, SpreadColumns columns, Misfits misfits) {
    this.guard = new EditGuard(table.toString());
    this.lake = lake;
    this.columns = columns;
    this.misfits = misfits;
  }

  @Override
  public Appender appender() {
    return new SpreadAppender(lake.appender(), this, guard);
  }

  Spreader spreader(TableSchema schema) {
    return new Spreader(schema, columns, uncommittedMisfits);
  }

  /** Appenders call this side by side. */
  synchronized void makeRoom(TableSchema spread) {
    lake.evolve(spread);
  }

  @Override
  public void evolve(TableSchema schema) {
    makeRoom(columns.adopt(schema));
  }

  @Override
  public List<String> columnNames() {
    return lake.columnNames();
  }

  @Override
  public Optional<String> note() {
    return lake.note();
  }

  @Override
  public void setNote(String note) {
    throw new UnsupportedOperationException("The note holds the columns of the documents");
  }

  @Override
  public EditRows rows() {
    return lake.rows();
  }

  @Override
  public void truncate() {
    lake.truncate();
  }

  @Override
  public void merge(NetChanges changes) {
    TableSchema schema = changes.schema();
    columns.adopt(schema);
    if (SpreadColumns.hasDocuments(schema)) {
      guard.step(() -> lake.merge(new SpreadChanges(changes, spreader(schema))));
    } else {
      lake.merge(changes);
    }
  }

  @Override
  public void commit(TableState expected, Progress next) {
    guard.check();
    Map<String, List<SpreadColumn>> all = columns.all();
    if (!all.isEmpty()) {
      lake.setNote(SpreadNote.toJson(all));
    }
    lake.commit(expected, next);
    misfits.add(uncommittedMisfits);
  }

  @Override
  public void close() {
    lake.close();
  }
}
