package io.lakeferry.sink.hudi;

import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.sink.shape.PlacedRow;
import io.lakeferry.sink.shape.RowPlacer;
import io.lakeferry.sink.shape.RowSorter;
import io.lakeferry.sink.shape.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A load's rows for a table with a shape. They wait in the work folder until the last has come, so
 * that each partition is written once and its files cover disjoint ranges.
 */
final class SortedLoad implements AutoCloseable {
  private final TableContext table;
  private final Shape shape;
  private final RowSorter sorter;
  private final List<TableSchema> schemas = new ArrayList<>();

  SortedLoad(TableContext table, Shape shape) {
    this.table = table;
    this.shape = shape;
    this.sorter = table.newSorter();
  }

  LoadRows newFeed() {
    return new Feed();
  }

  private synchronized int tagOf(TableSchema schema) {
    if (!schemas.contains(schema)) {
      schemas.add(schema);
    }
    return schemas.indexOf(schema);
  }

  /** Every feed is finished, and the layout has room for all their rows. */
  void writeTo(NewGroups files, Layout layout) {
    PartitionPaths paths = new PartitionPaths(table, layout, layout.schema());
    List<Projection> projections =
        schemas.stream().map(schema -> new Projection(schema, layout.fields())).toList();
    Function<PlacedRow, CellReader> cells = row -> projections.get(row.tag()).of(row.cells());
    sorter.drain(
        files.byPartition(row -> paths.of(cells.apply(row)), row -> files.add(cells.apply(row))));
    files.finish();
  }

  @Override
  public void close() {
    sorter.close();
  }

  private final class Feed implements LoadRows {
    private final RowSorter.Feed feed = sorter.feed();
    private @Nullable RowPlacer placer;
    private int tag;

    @Override
    public void expect(Layout rows) {
      placer = table.placer(shape, rows.schema().columns());
      tag = tagOf(rows.schema());
    }

    @Override
    public void add(CellReader row) {
      feed.add(Objects.requireNonNull(placer).place(row, tag));
    }

    @Override
    public void finish() {
      feed.flush();
    }

    @Override
    public void close() {}
  }
}
