package io.lakeferry.cli.plan;

import com.github.luben.zstd.Zstd;
import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.batch.ColumnVector;
import io.lakeferry.common.batch.FieldReader;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.page.Payload;
import io.lakeferry.common.page.PayloadCutter;
import io.lakeferry.common.row.BatchCells;
import io.lakeferry.common.row.BatchObjects;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.sink.partition.PartitionBy;
import io.lakeferry.source.mongodb.document.CollectionColumns;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Measures a sample of a table's rows: their sizes in pages and in the lake, and the partitions
 * that they fall in.
 */
final class SampleStatistics {
  private final Map<String, CellWriter> lakeColumns = new HashMap<>();
  private final List<PartitionBy> partitionBy;
  private final PartitionEstimator partitions;
  private long rows;
  private long bytes;
  private long largestRow;
  private long pageBytes;

  SampleStatistics(
      TableId table, List<ColumnBatch> batches, int pageSize, List<PartitionBy> partitionBy) {
    this.partitionBy = partitionBy;
    this.partitions = new PartitionEstimator(partitionBy.size());
    for (ColumnBatch batch : batches) {
      try (PayloadCutter pages =
          new PayloadCutter(
              table, batch.schema(), pageSize, Payload.Layout.ROW_GROUP, this::count, () -> {})) {
        for (int row = 0; row < batch.size(); row++) {
          partitions.add(readRow(batch, row), row < batch.size() / 2);
          pages.batch().appendValues(batch, row);
          pages.endRow();
          long size = BatchCells.rowSize(batch, row);
          bytes += size;
          largestRow = Math.max(largestRow, size);
        }
        count(pages.take());
      }
    }
  }

  private void count(Payload page) {
    rows += page.count();
    pageBytes += page.compressed().length;
  }

  /** Returns the row's value for each entry of partition.by. */
  private List<String> readRow(ColumnBatch batch, int row) {
    String[] partition = new String[partitionBy.size()];
    Arrays.fill(partition, "");
    for (int i = 0; i < batch.width(); i++) {
      String name = batch.schema().columns().get(i).name();
      ColumnVector column = batch.column(i);
      if (!column.hasValue(row)) {
        continue;
      }
      if (column.type().equals(LakeType.FIELDS)) {
        readFields(name, new FieldReader(column, row), partition);
      } else {
        readValue(name, column, row, partition);
      }
    }
    return List.of(partition);
  }

  /** The sink makes a column of each field of a document. */
  private void readFields(String column, FieldReader field, String[] partition) {
    String prefix = column.equals(CollectionColumns.REST) ? "" : column + "__";
    while (field.next()) {
      readValue(
          prefix + field.path().replace("\0", "__"), field.values(), field.index(), partition);
    }
  }

  private void readValue(String name, ColumnVector values, int index, String[] partition) {
    LakeType type = values.type();
    BatchCells.writeValue(
        values, index, lakeColumns.computeIfAbsent(name, any -> new CellWriter()));
    for (int i = 0; i < partition.length; i++) {
      PartitionBy by = partitionBy.get(i);
      if (by.column().equals(name) && by.transform().accepts(type)) {
        Object value = by.valueOf(type, BatchObjects.get(values, index));
        partition[i] = "=" + by.text(type, Objects.requireNonNull(value));
      }
    }
  }

  long rows() {
    return rows;
  }

  long largestRow() {
    return largestRow;
  }

  double rowBytes() {
    return perRow(bytes);
  }

  double compressedRowBytes() {
    return perRow(pageBytes);
  }

  /** A data file compresses each column on its own. */
  double lakeRowBytes() {
    return perRow(
        lakeColumns.values().stream()
            .mapToLong(column -> Zstd.compress(column.toByteArray(), 1).length)
            .sum());
  }

  long partitions(long tableRows) {
    return partitions.estimate(tableRows);
  }

  private double perRow(long total) {
    return rows == 0 ? 0 : (double) total / rows;
  }
}
