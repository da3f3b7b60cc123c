package io.lakeferry.common.strip;

import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;

/** Gathers the values of one column or field. A row that gives it none is NULL. */
final class StripWriter {
  private final LakeType type;
  private final boolean holdsNumbers;
  private final byte[] marks;
  private final long[] numbers;
  private final CellWriter encoded = new CellWriter();
  private int count;

  StripWriter(LakeType type, int rows) {
    this.type = type;
    this.holdsNumbers = Strip.holdsNumbers(type);
    this.marks = new byte[rows];
    this.numbers = new long[holdsNumbers ? rows : 0];
  }

  /** Takes a cell from each of these positions, and moves the positions past them. */
  void addCells(int firstRow, int[] cells, CellReader in) {
    for (int i = 0; i < cells.length; i++) {
      in.moveTo(cells[i]);
      if (in.readPresent()) {
        add(firstRow + i, in);
      }
      cells[i] = in.position();
    }
  }

  /** Takes the value that the reader is at. Rows come in order. */
  void add(int row, CellReader in) {
    if (holdsNumbers) {
      numbers[count] = readNumber(in);
    } else {
      int start = in.position();
      in.skipValue(type);
      encoded.writeRaw(in.buffer(), start, in.position() - start);
    }
    mark(row);
  }

  private long readNumber(CellReader in) {
    if (type.kind() == LakeType.Kind.DECIMAL) {
      return in.readUnscaled();
    }
    if (type.kind() == LakeType.Kind.BOOLEAN) {
      return in.readBoolean() ? 1 : 0;
    }
    return in.readLong();
  }

  /** For a document, whose fields have strips of their own. */
  void mark(int row) {
    marks[row] = 1;
    count++;
  }

  /** Can be called once. */
  void writeTo(CellWriter out) {
    writeMarks(out);
    if (holdsNumbers) {
      Planes.write(numbers, count, out);
    } else {
      out.writeBytes(encoded.buffer(), 0, encoded.size());
    }
  }

  void writeMarks(CellWriter out) {
    boolean hasNulls = count < marks.length;
    out.writeBoolean(hasNulls);
    if (hasNulls) {
      out.writeRaw(marks, 0, marks.length);
    }
  }
}
