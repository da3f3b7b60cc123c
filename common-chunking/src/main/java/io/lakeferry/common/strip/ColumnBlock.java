package io.lakeferry.common.strip;

import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.Block;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.MalformedDataException;
import io.lakeferry.common.row.RowBlock;
import java.util.List;

/** Rows as a strip for each column. */
public record ColumnBlock(TableSchema schema, int count, List<Strip> strips) implements Block {
  /** Each field of its documents counts as a cell in every row. */
  public static final int MOST_CELLS = 600_000;

  /** No page's rows come near it, but a forged one could repeat a long path in each. */
  private static final int MOST_ROW_BYTES = 4 << 20;

  /** Reads what a {@link Transposer} wrote for one row or more, and keeps the array. */
  public static ColumnBlock read(TableSchema schema, int count, byte[] bytes) {
    CellReader in = new CellReader(bytes);
    StripReader reader = new StripReader(in, count);
    List<Strip> strips =
        schema.columns().stream().map(column -> reader.read(column.type())).toList();
    checkEnd(in);
    return new ColumnBlock(schema, count, strips);
  }

  /** For a reader that has given all the values that it should hold. */
  public static void checkEnd(CellReader in) {
    if (in.remaining() > 0) {
      throw new MalformedDataException("a block does not hold the number of rows that it states");
    }
  }

  /** Without a key. */
  public ColumnBlock firstColumns(int width) {
    TableSchema narrow = new TableSchema(schema.columns().subList(0, width), List.of());
    return new ColumnBlock(narrow, count, strips.subList(0, width));
  }

  @Override
  public RowBlock rows() {
    StripCursor[] cursors = new StripCursor[strips.size()];
    for (int i = 0; i < cursors.length; i++) {
      cursors[i] = new StripCursor(schema.columns().get(i).type(), strips.get(i));
    }
    CellWriter out = new CellWriter();
    CellWriter scratch = new CellWriter();
    for (int row = 0; row < count; row++) {
      for (StripCursor cursor : cursors) {
        cursor.writeCell(row, out, scratch);
      }
      if (out.size() > MOST_ROW_BYTES) {
        throw new MalformedDataException("its rows are larger than any page's");
      }
    }
    for (StripCursor cursor : cursors) {
      cursor.checkEnd();
    }
    return new RowBlock(schema, count, out.toByteArray());
  }
}
