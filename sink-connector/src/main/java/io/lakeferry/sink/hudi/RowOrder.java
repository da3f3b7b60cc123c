package io.lakeferry.sink.hudi;

import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.sink.shape.PlacedRow;
import io.lakeferry.sink.shape.RowPlacer;
import io.lakeferry.sink.shape.RowSorter;
import io.lakeferry.sink.shape.Shape;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

/** Sorts new and stored rows together on their way into base files. */
final class RowOrder implements RowTarget {
  private static final int NEW = 0;
  private static final int STORED = 1;

  /** No column of a table can have this name, which one of Hudi's own could share. */
  private static final Column ROW_META = new Column("\0", LakeType.STRING, true);

  private final RowSorter sorter;
  private final RowPlacer newRows;
  private final RowPlacer storedRows;

  private RowOrder(TableContext table, Layout layout, Shape shape, RowSorter sorter) {
    List<Column> columns = new ArrayList<>(Collections.nCopies(Layout.ROW_META, ROW_META));
    columns.addAll(layout.schema().columns());
    this.sorter = sorter;
    this.newRows = table.placer(shape, layout.schema().columns());
    this.storedRows = table.placer(shape, columns);
  }

  /** Passes on the rows of one partition, sorted if the table is clustered. */
  static void clustered(
      TableContext table, Layout layout, RowTarget out, Consumer<RowTarget> rows) {
    if (layout.clusterBy().isEmpty()) {
      rows.accept(out);
      return;
    }
    try (RowSorter sorter = table.newSorter()) {
      rows.accept(new RowOrder(table, layout, new Shape(List.of(), layout.clusterBy()), sorter));
      sorter.drain(row -> pass(row, out));
    }
  }

  /** Passes on rows of any partition, each partition whole and sorted. */
  static void shaped(TableContext table, Layout layout, NewGroups out, Consumer<RowTarget> rows) {
    try (RowSorter sorter = table.newSorter()) {
      RowOrder order = new RowOrder(table, layout, layout.shape(), sorter);
      rows.accept(order);
      PartitionPaths paths = new PartitionPaths(table, layout, layout.schema());
      sorter.drain(
          out.byPartition(
              row -> paths.of(row.tag() == NEW ? row.cells() : withoutMeta(row.cells())),
              row -> pass(row, out)));
    }
  }

  private static CellReader withoutMeta(CellReader stored) {
    for (int i = 0; i < Layout.ROW_META; i++) {
      stored.skipCell(LakeType.STRING);
    }
    return stored;
  }

  private static void pass(PlacedRow row, RowTarget out) {
    if (row.tag() == NEW) {
      out.add(row.cells());
    } else {
      out.copy(row.cells());
    }
  }

  @Override
  public void add(CellReader row) {
    sorter.add(newRows.place(row, NEW));
  }

  @Override
  public void copy(CellReader stored) {
    sorter.add(storedRows.place(stored, STORED));
  }
}
