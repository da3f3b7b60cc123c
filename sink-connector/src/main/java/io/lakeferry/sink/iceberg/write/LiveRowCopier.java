package io.lakeferry.sink.iceberg.write;

import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.sink.engine.RollingWriter;
import io.lakeferry.sink.iceberg.format.FileColumn;
import io.lakeferry.sink.iceberg.format.IcebergFileWriter;
import io.lakeferry.sink.iceberg.metadata.PartitionValues;
import io.lakeferry.sink.iceberg.metadata.SpecAndOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * The copier writes the live rows of some data files to new ones, with every column, in the current
 * partition spec and sort order.
 */
public final class LiveRowCopier {
  private final PendingSnapshot pending;
  private final SnapshotOutput output;
  private final boolean hasLineage;
  private final CellWriter row = new CellWriter();

  public LiveRowCopier(SnapshotOutput output) {
    this.pending = output.pending();
    this.output = output;
    this.hasLineage = pending.start().current().formatVersion() > 2;
  }

  public List<DataFile> copy(List<LiveFile> sources) {
    return copy(sources, () -> {}, row -> {});
  }

  /**
   * Copies the rows one file after another, and sorts them only if need be.
   *
   * @param step is called now and then, and may throw to end the work
   * @param order see {@link RollingWriter#writeAll(Consumer, IntConsumer)}
   */
  public List<DataFile> copy(List<LiveFile> sources, Runnable step, IntConsumer order) {
    List<FileColumn> columns = new ArrayList<>();
    if (hasLineage) {
      columns.add(new FileColumn(MetadataColumns.ROW_ID, LakeType.LONG));
      columns.add(new FileColumn(MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER, LakeType.LONG));
    }
    columns.addAll(pending.lakeSchema().allColumns());
    Consumer<Consumer<CellReader>> rows =
        taker -> {
          for (LiveFile file : sources) {
            file.readLive(
                columns,
                (position, cells) -> {
                  step.run();
                  taker.accept(hasLineage ? withLineage(file.data(), position, cells) : cells);
                });
          }
        };
    try (RollingWriter<IcebergFileWriter, DataFile> writer = output.writer(columns)) {
      if (!areInOrder(sources.stream().map(LiveFile::data).toList())) {
        return writer.writeAll(rows, order);
      }
      writer.enterPartition(PartitionValues.valuesOf(sources.get(0).data()));
      if (hasLineage) {
        rows.accept(writer::write);
      } else {
        sources.forEach(
            file ->
                file.copyLive(
                    columns,
                    batch -> {
                      step.run();
                      writer.write(batch);
                    },
                    cells -> {
                      step.run();
                      writer.write(cells);
                    }));
      }
      return writer.finish();
    }
  }

  private boolean areInOrder(List<DataFile> sources) {
    SpecAndOrder specAndOrder = pending.specAndOrder();
    return sources.stream().allMatch(specAndOrder::holds)
        && sources.stream().map(PartitionValues::of).distinct().count() == 1
        && (sources.size() == 1 || specAndOrder.order().isUnsorted());
  }

  /** Copies the rows with NULL in these fields. They are changed rows then, with no lineage. */
  List<DataFile> copyEmptying(List<LiveFile> sources, Set<Integer> fieldIds) {
    List<FileColumn> columns = pending.lakeSchema().allColumns();
    List<FileColumn> sought =
        columns.stream()
            .map(column -> fieldIds.contains(column.field().fieldId()) ? absent(column) : column)
            .toList();
    try (RollingWriter<IcebergFileWriter, DataFile> writer = output.writer(columns)) {
      return writer.writeAll(rows -> sources.forEach(file -> file.readLive(sought, rows)));
    }
  }

  /** The column under an id that no file has, so that it reads as NULL. */
  private FileColumn absent(FileColumn column) {
    int unused = pending.start().current().lastColumnId() + column.field().fieldId();
    return new FileColumn(NestedField.from(column.field()).withId(unused).build(), column.type());
  }

  /**
   * Spells out the id and sequence number that a row inherits from its file, so that it does not
   * look changed in the next. A row that is new in this commit has neither yet.
   */
  private CellReader withLineage(DataFile file, int position, CellReader in) {
    Long firstId = file.firstRowId();
    row.clear();
    copyOrInherit(in, firstId == null ? null : Long.valueOf(firstId + position));
    copyOrInherit(in, firstId == null ? null : file.dataSequenceNumber());
    row.writeRaw(in.buffer(), in.position(), in.remaining());
    return row.reader();
  }

  private void copyOrInherit(CellReader in, @Nullable Long inherited) {
    Object stored = in.readCell(LakeType.LONG);
    row.writeCell(LakeType.LONG, stored == null ? inherited : stored);
  }
}
