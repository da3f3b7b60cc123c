package io.lakeferry.sink.hudi;

import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import java.util.List;

/** Gives rows of one schema the cells of some fields, in their types. Not thread-safe. */
final class Projection {
  private final TableSchema schema;
  private final List<Field> fields;
  private final int[] sources;
  private final int[] starts;
  private final boolean changesNothing;
  private final CellWriter cells = new CellWriter();

  Projection(TableSchema schema, List<Field> fields) {
    this.schema = schema;
    this.fields = fields;
    this.starts = new int[schema.columns().size() + 1];
    this.sources =
        fields.stream().mapToInt(field -> schema.indexOf(field.column().name())).toArray();
    this.changesNothing = fields.stream().map(Field::column).toList().equals(schema.columns());
  }

  /** A field that the row lacks is NULL. The cells are valid until the next call. */
  CellWriter cellsOf(CellReader in) {
    List<Column> columns = schema.columns();
    starts[0] = in.position();
    for (int i = 0; i < columns.size(); i++) {
      in.skipCell(columns.get(i).type());
      starts[i + 1] = in.position();
    }
    cells.clear();
    for (int i = 0; i < sources.length; i++) {
      int source = sources[i];
      if (source < 0) {
        cells.writeNull();
      } else {
        cells.copyCell(
            in.buffer(),
            starts[source],
            starts[source + 1],
            columns.get(source).type(),
            fields.get(i).column().type());
      }
    }
    return cells;
  }

  CellReader of(CellReader in) {
    if (changesNothing) {
      return in;
    }
    CellWriter projected = cellsOf(in);
    return new CellReader(projected.buffer(), 0, projected.size());
  }
}
