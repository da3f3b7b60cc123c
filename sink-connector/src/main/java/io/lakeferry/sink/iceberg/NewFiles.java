package io.lakeferry.sink.iceberg;

import io.lakeferry.common.TableException;
import io.lakeferry.common.model.Column;
import io.lakeferry.sink.iceberg.format.FileColumn;
import io.lakeferry.sink.iceberg.format.WriteOptions;
import io.lakeferry.sink.naming.ReservedNames;
import io.lakeferry.sink.shape.RowPlacer;
import io.lakeferry.sink.shape.Shape;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.TableProperties;

/** Opens the writers of a draft's data files, which follow its partition spec and sort order. */
record NewFiles(IcebergTable table, Draft draft, EditFiles files) {
  /** Iceberg's 16 characters cannot tell the files apart if the text has a common start. */
  private static final String CLUSTER_METRICS = "truncate(64)";

  /** For rows in any order. */
  RowOutput writer(List<FileColumn> columns) {
    Shape shape = ReservedNames.inLake(draft.arrangement().shape());
    DataWriter writer = inOrder(columns);
    if (shape.isNone()) {
      return writer;
    }
    List<Column> cells =
        columns.stream().map(c -> new Column(c.field().name(), c.type(), true)).toList();
    RowPlacer placer = new RowPlacer(table.name().toString(), shape, cells);
    return new SortingWriter(columns, table.sorter(), placer, writer);
  }

  /** For the rows of these files, one file after another. They are sorted only if need be. */
  RowOutput writerFor(List<DataFile> sources, List<FileColumn> columns) {
    Arrangement arrangement = draft.arrangement();
    boolean inOrder =
        sources.stream().allMatch(arrangement::holds)
            && sources.stream().map(Partition::of).distinct().count() == 1
            && (sources.size() == 1 || arrangement.order().isUnsorted());
    if (!inOrder) {
      return writer(columns);
    }
    DataWriter writer = inOrder(columns);
    writer.enterPartitionOf(sources.get(0));
    return writer;
  }

  /** For rows that come sorted, a partition at a time. */
  DataWriter inOrder(List<FileColumn> columns) {
    return new DataWriter(files, columns, options(), table.limits(), draft.arrangement());
  }

  WriteOptions options() {
    Map<String, String> properties = new HashMap<>(draft.start().current().properties());
    for (String column : draft.shape().clusterBy()) {
      properties.putIfAbsent(
          TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX + ReservedNames.inLake(column),
          CLUSTER_METRICS);
    }
    try {
      if (properties.containsKey(TableProperties.ENCRYPTION_TABLE_KEY)) {
        throw new IllegalArgumentException(
            TableProperties.ENCRYPTION_TABLE_KEY + " asks for encryption, which Lakeferry lacks");
      }
      return WriteOptions.of(
              table.name().toString(),
              properties,
              draft.layout().schema(),
              table.limits().rowGroupBytes())
          .in(table.format());
    } catch (IllegalArgumentException e) {
      throw new TableException(
          "Cannot write to lake table %s: %s. Correct that table property, then restart the task."
              .formatted(table.name(), e.getMessage()),
          e);
    }
  }
}
