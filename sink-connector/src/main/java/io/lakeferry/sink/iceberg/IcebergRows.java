package io.lakeferry.sink.iceberg;

import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.RowKey;
import io.lakeferry.sink.iceberg.format.FileColumn;
import io.lakeferry.sink.iceberg.format.IcebergTypes;
import io.lakeferry.sink.iceberg.format.RowFileReader;
import io.lakeferry.sink.lake.EditRows;
import io.lakeferry.sink.lake.TableEdit;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.iceberg.io.FileIO;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads an Iceberg edit's rows from its live files and its pending rows.
 *
 * @param flush puts the rows of a sorted load into live files, and returns the pending rows
 */
record IcebergRows(IcebergTable table, Draft draft, LiveFiles live, Supplier<PendingRows> flush)
    implements EditRows {

  @Override
  public TableSchema schema() {
    Layout layout = draft.layout();
    return new TableSchema(
        layout.allColumns().stream()
            .map(
                own ->
                    new Column(
                        Layout.columnName(own.field()), own.type(), own.field().isOptional()))
            .toList(),
        layout.key());
  }

  @Override
  public Optional<LakeType> typeOf(String column) {
    return Optional.ofNullable(draft.layout().field(column))
        .flatMap(field -> IcebergTypes.toLake(field.type()));
  }

  @Override
  public boolean isPartitionedBy(String column) {
    return draft.shape().partitionBy().stream().anyMatch(by -> by.column().equals(column))
        || draft.isInAnySpec(column);
  }

  @Override
  public void read(List<Column> columns, Consumer<CellReader> rows) {
    PendingRows pending = flush.get();
    for (LiveFile file :
        live.all().stream().sorted(Comparator.comparingInt(LiveFile::number)).toList()) {
      file.loadDeleted(io());
      read(file, file.livePositions(), columns, rows);
    }
    pending
        .pieces()
        .forEach(piece -> piece.read(fields(columns), piece.livePositions(), cellsTo(rows)));
  }

  @Override
  public void read(
      List<Column> key, Set<RowKey> keys, List<Column> columns, Consumer<CellReader> rows) {
    PendingRows pending = flush.get();
    Map<LiveFile, RoaringBitmap> found = new LinkedHashMap<>();
    live.find(
        io(),
        draft.layout(),
        fields(key),
        keys,
        (match, file, position) -> {
          found.computeIfAbsent(file, any -> new RoaringBitmap()).add(position);
          return true;
        });
    found.forEach((file, positions) -> read(file, positions, columns, rows));
    Map<PendingPiece, RoaringBitmap> waiting = new LinkedHashMap<>();
    pending.find(
        fields(key),
        keys,
        (match, piece, position) -> {
          waiting.computeIfAbsent(piece, any -> new RoaringBitmap()).add(position);
          return true;
        });
    waiting.forEach((piece, positions) -> piece.read(fields(columns), positions, cellsTo(rows)));
  }

  private void read(
      LiveFile file, RoaringBitmap positions, List<Column> columns, Consumer<CellReader> rows) {
    live.read(io(), file, fields(columns), positions, cellsTo(rows));
  }

  private static RowFileReader.Rows cellsTo(Consumer<CellReader> rows) {
    return (position, cells) -> rows.accept(new CellReader(cells.buffer(), 0, cells.size()));
  }

  private List<FileColumn> fields(List<Column> columns) {
    return draft.layout().fileColumns(new TableSchema(columns, List.of()));
  }

  private FileIO io() {
    return draft.start().io();
  }

  /** A column whose type cannot be promoted gets a new field id, so old files never pass for it. */
  @Override
  public TableEdit replacement(TableSchema schema) {
    Layout layout =
        Layout.replacing(
            table.name(),
            draft.layout().schema(),
            schema,
            table.newFieldIds(draft.start().current()));
    TableEdit edit =
        new IcebergEdit(
            table,
            new Draft(draft.kind(), draft.start(), layout, draft.shape()),
            new LiveFiles(table.name(), table.workDir()));
    edit.truncate();
    return edit;
  }
}
