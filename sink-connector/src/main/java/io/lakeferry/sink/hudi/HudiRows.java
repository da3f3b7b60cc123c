package io.lakeferry.sink.hudi;

import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.RowKey;
import io.lakeferry.sink.lake.EditRows;
import io.lakeferry.sink.lake.TableEdit;
import io.lakeferry.sink.parquet.CellFileReader;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads a Hudi edit's rows from its file groups and its pending changes.
 *
 * @param emptied the dropped columns that stay, whose values the files have until the commit
 * @param flush puts the rows that the edit still holds elsewhere into file groups
 * @param replacer begins the {@link #replacement} with a layout
 */
record HudiRows(
    Supplier<Layout> layout,
    Supplier<List<String>> emptied,
    FileGroups groups,
    Runnable flush,
    Function<Layout, TableEdit> replacer)
    implements EditRows {

  @Override
  public TableSchema schema() {
    return layout.get().schema();
  }

  @Override
  public Optional<LakeType> typeOf(String column) {
    TableSchema schema = schema();
    int index = schema.indexOf(column);
    return index < 0 ? Optional.empty() : Optional.of(schema.columns().get(index).type());
  }

  @Override
  public boolean isPartitionedBy(String column) {
    return layout.get().levels().stream().anyMatch(level -> level.by().column().equals(column));
  }

  @Override
  public void read(List<Column> columns, Consumer<CellReader> rows) {
    flush.run();
    List<Field> fields = fields(columns);
    groups.groups().forEach(group -> group.readLive(fields, rows));
    groups.pending().forEach(piece -> piece.readLive(fields, cellsTo(rows)));
  }

  @Override
  public void read(
      List<Column> key, Set<RowKey> keys, List<Column> columns, Consumer<CellReader> rows) {
    flush.run();
    Map<Piece, RoaringBitmap> found = new LinkedHashMap<>();
    groups.find(
        fields(key),
        keys,
        (match, piece, position) -> {
          found.computeIfAbsent(piece, any -> new RoaringBitmap()).add(position);
          return true;
        });
    List<Field> fields = fields(columns);
    found.forEach((piece, positions) -> piece.read(fields, positions, cellsTo(rows)));
  }

  private static CellFileReader.Rows cellsTo(Consumer<CellReader> rows) {
    return (position, cells) -> rows.accept(new CellReader(cells.buffer(), 0, cells.size()));
  }

  private List<Field> fields(List<Column> columns) {
    return layout.get().fields(new TableSchema(columns, List.of()), emptied.get());
  }

  @Override
  public TableEdit replacement(TableSchema schema) {
    return replacer.apply(layout.get().only(schema));
  }
}
