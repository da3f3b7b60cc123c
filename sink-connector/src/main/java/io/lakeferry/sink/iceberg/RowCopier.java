package io.lakeferry.sink.iceberg;

import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.sink.iceberg.format.FileColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntConsumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Copies live rows to new files, with every column, in the draft's partition spec and order. */
final class RowCopier {
  private final Draft draft;
  private final LiveFiles live;
  private final NewFiles output;
  private final FileIO io;
  private final boolean hasLineage;
  private final CellWriter row = new CellWriter();

  RowCopier(Draft draft, LiveFiles live, NewFiles output) {
    this.draft = draft;
    this.live = live;
    this.output = output;
    this.io = draft.start().io();
    this.hasLineage = draft.start().current().formatVersion() > 2;
  }

  List<DataFile> copy(List<LiveFile> sources) {
    return copy(sources, () -> {}, row -> {});
  }

  /** The same, with a call before each row that is read, and the order that they are written in. */
  List<DataFile> copy(List<LiveFile> sources, Runnable beforeRow, IntConsumer order) {
    List<FileColumn> columns = new ArrayList<>();
    if (hasLineage) {
      columns.add(new FileColumn(MetadataColumns.ROW_ID, LakeType.LONG));
      columns.add(new FileColumn(MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER, LakeType.LONG));
    }
    columns.addAll(draft.layout().allColumns());
    try (RowOutput writer =
        output.writerFor(sources.stream().map(LiveFile::data).toList(), columns)) {
      for (LiveFile file : sources) {
        file.loadDeleted(io);
        live.read(
            io,
            file,
            columns,
            file.livePositions(),
            (position, cells) -> {
              beforeRow.run();
              writer.write(reader(hasLineage ? withLineage(file.data(), position, cells) : cells));
            });
      }
      return writer.finish(order);
    }
  }

  /** Copies them with NULL in these fields. They are changed rows then, with no lineage. */
  List<DataFile> copyEmptying(List<LiveFile> sources, Set<Integer> fieldIds) {
    List<FileColumn> columns = draft.layout().allColumns();
    List<FileColumn> sought =
        columns.stream()
            .map(column -> fieldIds.contains(column.field().fieldId()) ? absent(column) : column)
            .toList();
    try (RowOutput writer = output.writer(columns)) {
      for (LiveFile file : sources) {
        live.read(
            io,
            file,
            sought,
            file.livePositions(),
            (position, cells) -> writer.write(reader(cells)));
      }
      return writer.finish();
    }
  }

  /** The column under an id that no file has, so that it reads as NULL. */
  private FileColumn absent(FileColumn column) {
    int unused = draft.start().current().lastColumnId() + column.field().fieldId();
    return new FileColumn(NestedField.from(column.field()).withId(unused).build(), column.type());
  }

  /**
   * Spells out the id and sequence number that a row inherits from its file, so that it does not
   * look changed in the next. A row that is new in this commit has neither yet.
   */
  private CellWriter withLineage(DataFile file, int position, CellWriter cells) {
    CellReader in = reader(cells);
    Long firstId = file.firstRowId();
    row.clear();
    copyOrInherit(in, firstId == null ? null : Long.valueOf(firstId + position));
    copyOrInherit(in, firstId == null ? null : file.dataSequenceNumber());
    row.writeRaw(cells.buffer(), cells.size() - in.remaining(), in.remaining());
    return row;
  }

  private void copyOrInherit(CellReader in, @Nullable Long inherited) {
    Object stored = in.readCell(LakeType.LONG);
    row.writeCell(LakeType.LONG, stored == null ? inherited : stored);
  }

  private static CellReader reader(CellWriter cells) {
    return new CellReader(cells.buffer(), 0, cells.size());
  }
}
