package io.lakeferry.sink.hudi;

import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.sink.shape.PartitionBy;
import io.lakeferry.sink.shape.RowPlacer;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Finds the partitions' folders for rows of one schema. Not thread-safe. */
final class PartitionPaths {
  private final List<Level> levels;
  private final TableSchema schema;
  private final RowPlacer placer;

  PartitionPaths(TableContext table, Layout layout, TableSchema schema) {
    this.levels = layout.levels();
    this.schema = schema;
    this.placer = table.placer(layout.shape(), schema.columns());
  }

  /** It goes by the cells as they will be stored, so that a load and a change agree. */
  String of(CellWriter row) {
    return levels.isEmpty() ? "" : of(new CellReader(row.buffer(), 0, row.size()));
  }

  String of(CellReader row) {
    List<@Nullable Object> values = placer.partitionOf(row);
    StringJoiner path = new StringJoiner("/");
    for (int i = 0; i < levels.size(); i++) {
      Object value = values.get(i);
      Level level = levels.get(i);
      path.add(level.folder(value == null ? null : text(level.by(), value)));
    }
    return path.toString();
  }

  private String text(PartitionBy by, Object value) {
    return by.text(schema.columns().get(schema.indexOf(by.column())).type(), value);
  }
}
