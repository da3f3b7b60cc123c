package io.lakeferry.sink.iceberg;

import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.sink.iceberg.format.FileColumn;
import io.lakeferry.sink.iceberg.format.RowFileReader;
import io.lakeferry.sink.work.RowList;
import java.util.Arrays;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/** The {@link PendingRows} of one merge, and those of them that later merges have deleted. */
final class PendingPiece implements RowSource {
  private final TableSchema schema;
  private final RowList rows;
  private final RoaringBitmap deleted = new RoaringBitmap();

  PendingPiece(TableSchema schema, RowList rows) {
    this.schema = schema;
    this.rows = rows;
  }

  TableSchema schema() {
    return schema;
  }

  RowList rows() {
    return rows;
  }

  RoaringBitmap deleted() {
    return deleted;
  }

  RoaringBitmap livePositions() {
    return RoaringBitmap.flip(deleted, 0L, rows.size());
  }

  /** A column that the rows lack is NULL. None is narrower than they have it. */
  @Override
  public void read(List<FileColumn> columns, RoaringBitmap positions, RowFileReader.Rows taker) {
    LakeType[] types = schema.columns().stream().map(Column::type).toArray(LakeType[]::new);
    int[] sources =
        columns.stream().mapToInt(own -> schema.indexOf(Layout.columnName(own.field()))).toArray();
    int[] starts = new int[Arrays.stream(sources).max().orElse(-1) + 2];
    CellWriter cells = new CellWriter();
    rows.read(
        positions,
        (position, row) -> {
          starts[0] = row.position();
          for (int i = 1; i < starts.length; i++) {
            row.skipCell(types[i - 1]);
            starts[i] = row.position();
          }
          for (int i = 0; i < sources.length; i++) {
            int source = sources[i];
            LakeType type = columns.get(i).type();
            if (source < 0) {
              cells.writeNull();
            } else {
              cells.copyCell(row.buffer(), starts[source], starts[source + 1], types[source], type);
            }
          }
          taker.accept(position, cells);
          cells.clear();
        });
  }
}
