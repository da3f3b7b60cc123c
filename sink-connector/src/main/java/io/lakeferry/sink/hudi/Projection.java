package io.lakeferry.sink.hudi;

import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives rows of one schema the cells of some fields, in their types. Not thread-safe. */
final class Projection {
  private final TableSchema schema;
  private final List<Field> fields;
  private final int[] sources;
  private final boolean changesNothing;
  private final CellWriter cells = new CellWriter();

  Projection(TableSchema schema, List<Field> fields) {
    this.schema = schema;
    this.fields = fields;
    this.sources =
        fields.stream().mapToInt(field -> schema.indexOf(field.column().name())).toArray();
    this.changesNothing = fields.stream().map(Field::column).toList().equals(schema.columns());
  }

  /** A field that the row lacks is NULL. The cells are valid until the next call. */
  CellWriter cellsOf(CellReader in) {
    @Nullable Object[] row = in.readRow(schema);
    cells.clear();
    for (int i = 0; i < sources.length; i++) {
      cells.writeCell(fields.get(i).column().type(), sources[i] < 0 ? null : row[sources[i]]);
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
