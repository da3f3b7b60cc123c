package io.lakeferry.sink.metrics;

import io.lakeferry.common.model.TableSchema;
import io.lakeferry.sink.lake.Appender;
import io.lakeferry.sink.lake.LakeTable;
import io.lakeferry.sink.lake.NetChanges;
import io.lakeferry.sink.lake.Progress;
import io.lakeferry.sink.lake.TableEdit;
import io.lakeferry.sink.lake.TableFacts;
import io.lakeferry.sink.lake.TableState;
import java.util.List;
import java.util.Optional;

/** Tells a table's metrics of its commits, failures and files. */
record MeteredTable(LakeTable lake, SinkTableMetrics metrics) implements LakeTable {
  @Override
  public TableState read() {
    TableState state = lake.read();
    lake.facts().ifPresent(metrics::saw);
    return state;
  }

  @Override
  public TableEdit replace(TableSchema schema) {
    return new Edit(lake.replace(schema), metrics);
  }

  @Override
  public TableEdit change() {
    return new Edit(lake.change(), metrics);
  }

  @Override
  public void upkeep(TableState expected) {
    try {
      lake.upkeep(expected);
    } catch (RuntimeException e) {
      metrics.upkeepFailed();
      throw e;
    } finally {
      lake.facts().ifPresent(metrics::saw);
    }
  }

  @Override
  public Optional<TableFacts> facts() {
    return lake.facts();
  }

  @Override
  public void close() {
    lake.close();
  }

  private record Edit(TableEdit edit, SinkTableMetrics metrics) implements TableEdit {
    @Override
    public Appender appender() {
      return edit.appender();
    }

    @Override
    public void evolve(TableSchema schema) {
      edit.evolve(schema);
    }

    @Override
    public List<String> columnNames() {
      return edit.columnNames();
    }

    @Override
    public Optional<String> note() {
      return edit.note();
    }

    @Override
    public void setNote(String note) {
      edit.setNote(note);
    }

    @Override
    public void truncate() {
      edit.truncate();
    }

    @Override
    public void merge(NetChanges changes) {
      edit.merge(changes);
    }

    @Override
    public void commit(TableState expected, Progress next) {
      edit.commit(expected, next);
      metrics.committed();
    }

    @Override
    public void close() {
      edit.close();
    }
  }
}
