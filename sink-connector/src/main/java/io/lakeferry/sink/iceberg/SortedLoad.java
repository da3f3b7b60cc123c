package io.lakeferry.sink.iceberg;

import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.Block;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.MalformedDataException;
import io.lakeferry.sink.lake.Appender;
import io.lakeferry.sink.shape.PlacedRow;
import io.lakeferry.sink.shape.RowPlacer;
import io.lakeferry.sink.shape.RowSorter;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;

/**
 * The rows that all of an edit's appenders were given. They are written together at the end, so
 * that a partition's files are full and cover disjoint ranges, however the chunks were cut.
 */
final class SortedLoad implements AutoCloseable {
  private final NewFiles output;
  private final RowSorter sorter;
  private final List<TableSchema> schemas = new ArrayList<>();
  private final CellWriter widened = new CellWriter();

  SortedLoad(NewFiles output) {
    this.output = output;
    this.sorter = output.table().sorter();
  }

  Appender appender() {
    return new Feeder();
  }

  private synchronized int tagOf(TableSchema schema) {
    if (!schemas.contains(schema)) {
      schemas.add(schema);
    }
    return schemas.indexOf(schema);
  }

  private RowPlacer placer(TableSchema schema) {
    return new RowPlacer(
        output.table().name().toString(), output.draft().shape(), schema.columns());
  }

  /** Every appender has been closed. */
  synchronized List<DataFile> finish() {
    if (schemas.isEmpty()) {
      return List.of();
    }
    TableSchema all = schemas.stream().reduce(this::union).orElseThrow();
    List<int[]> places = schemas.stream().map(schema -> placesIn(schema, all)).toList();
    RowPlacer placer =
        new RowPlacer(
            output.table().name().toString(), output.draft().arrangement().shape(), all.columns());
    try (DataWriter writer = output.inOrder(output.draft().layout().fileColumns(all))) {
      sorter.drain(
          first -> writer.enter(placer.partitionOf(cells(first, all, places))),
          row -> writer.write(cells(row, all, places)));
      return writer.finish();
    }
  }

  private TableSchema union(TableSchema one, TableSchema other) {
    return one.union(other)
        .orElseThrow(
            () -> new MalformedDataException("the rows of one load differ in their schema"));
  }

  /**
   * For each of all the columns, where the schema has it, or -1. Empty if it has them all alike.
   */
  private static int[] placesIn(TableSchema schema, TableSchema all) {
    return schema.columns().equals(all.columns())
        ? new int[0]
        : all.columns().stream().map(Column::name).mapToInt(schema::indexOf).toArray();
  }

  private CellReader cells(PlacedRow row, TableSchema all, List<int[]> places) {
    int[] place = places.get(row.tag());
    if (place.length == 0) {
      return row.cells();
    }
    @Nullable Object[] own = row.cells().readRow(schemas.get(row.tag()));
    widened.clear();
    for (int i = 0; i < place.length; i++) {
      widened.writeCell(all.columns().get(i).type(), place[i] < 0 ? null : own[place[i]]);
    }
    return new CellReader(widened.buffer(), 0, widened.size());
  }

  @Override
  public void close() {
    sorter.close();
  }

  private final class Feeder implements Appender {
    private final RowSorter.Feed feed = sorter.feed();

    @Override
    public void append(Block rows) {
      RowPlacer placer = placer(rows.schema());
      int tag = tagOf(rows.schema());
      Appender.forEachRow(rows, in -> feed.add(placer.place(in, tag)));
    }

    @Override
    public void close() {
      feed.flush();
    }
  }
}
