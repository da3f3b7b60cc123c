package io.lakeferry.common.strip;

import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.MalformedDataException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns rows into the bytes that {@link ColumnBlock#read} takes. */
public final class Transposer {
  /** Finding a field among more would cost more than naming it in each row. */
  private static final int MOST_FIELDS = 1000;

  /**
   * Within a row, each cell has to wait for the length of the one before. So it reads one column of
   * as many rows as stay in the processor's cache, and then the next.
   */
  private static final int ROWS_AT_ONCE = 128;

  private final StripWriter[] strips;
  private final @Nullable FieldStrips[] documents;
  private int spareFields;

  private Transposer(List<Column> columns, int rows) {
    this.strips = new StripWriter[columns.size()];
    this.documents = new FieldStrips[columns.size()];
    this.spareFields = Math.min(MOST_FIELDS, ColumnBlock.MOST_CELLS / rows - columns.size());
    for (int i = 0; i < strips.length; i++) {
      LakeType type = columns.get(i).type();
      strips[i] = new StripWriter(type, rows);
      documents[i] = type.equals(LakeType.FIELDS) ? new FieldStrips(rows) : null;
    }
  }

  /**
   * Empty if there is no row, if the rows have too many cells or too many different fields, or if
   * they do not fit their schema.
   *
   * @param bounds where each row starts, and where the last one ends
   */
  public static Optional<Transposer> of(TableSchema schema, byte[] bytes, int[] bounds) {
    int rows = bounds.length - 1;
    if (rows == 0 || schema.columns().size() > ColumnBlock.MOST_CELLS / rows) {
      return Optional.empty();
    }
    Transposer transposer = new Transposer(schema.columns(), rows);
    try {
      return transposer.addRows(bytes, bounds) ? Optional.of(transposer) : Optional.empty();
    } catch (MalformedDataException e) {
      // Such as a decimal far past its precision. As a row it gets to the sink, which names it.
      return Optional.empty();
    }
  }

  private boolean addRows(byte[] bytes, int[] bounds) {
    int rows = bounds.length - 1;
    CellReader in = new CellReader(bytes, bounds[0], bounds[rows]);
    for (int first = 0; first < rows; first += ROWS_AT_ONCE) {
      int end = Math.min(rows, first + ROWS_AT_ONCE);
      int[] cells = Arrays.copyOfRange(bounds, first, end);
      if (!add(first, cells, in)
          || !Arrays.equals(cells, 0, cells.length, bounds, first + 1, end + 1)) {
        return false;
      }
    }
    return true;
  }

  private boolean add(int firstRow, int[] cells, CellReader in) {
    for (int i = 0; i < strips.length; i++) {
      FieldStrips fields = documents[i];
      if (fields == null) {
        strips[i].addCells(firstRow, cells, in);
      } else if (!addDocuments(strips[i], fields, firstRow, cells, in)) {
        return false;
      }
    }
    return true;
  }

  private boolean addDocuments(
      StripWriter column, FieldStrips fields, int firstRow, int[] cells, CellReader in) {
    for (int i = 0; i < cells.length; i++) {
      in.moveTo(cells[i]);
      if (in.readPresent()) {
        column.mark(firstRow + i);
        int known = fields.size();
        if (!fields.add(firstRow + i, in, spareFields)) {
          return false;
        }
        spareFields -= fields.size() - known;
      }
      cells[i] = in.position();
    }
    return true;
  }

  /** Can be called once. After each strip, the caller may take what has been written so far. */
  public void writeTo(CellWriter out, Consumer<CellWriter> afterStrip) {
    for (int i = 0; i < strips.length; i++) {
      FieldStrips fields = documents[i];
      if (fields == null) {
        strips[i].writeTo(out);
        afterStrip.accept(out);
      } else {
        strips[i].writeMarks(out);
        fields.writeTo(out, afterStrip);
      }
    }
  }
}
