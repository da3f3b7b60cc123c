package io.lakeferry.common.page;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.batch.ColumnVector;
import io.lakeferry.common.batch.DocumentFields;
import io.lakeferry.common.model.FieldKind;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.BatchCells;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.MalformedDataException;
import java.util.Arrays;
import java.util.List;

/**
 * The strip reader decodes the layout in which earlier releases sent a load's rows. A strip is the
 * stored form of one column, or of one field of its documents; docs/formats.md gives its bytes. A
 * few forged bytes can stand for many cells, so it counts cells and fields before it makes room for
 * them.
 */
final class StripReader {
  /** No page's rows come near it, but a forged one could give each row a very long path. */
  private static final int MAX_REPEATED_PATH_BYTES = 4 << 20;

  private final CellReader in;
  private final int rows;
  private int spareCells = ColumnBatch.MAX_CELLS;
  private int spareFields = ColumnBatch.MAX_FIELDS;
  private long repeatedPathBytes;

  private StripReader(CellReader in, int rows) {
    this.in = in;
    this.rows = rows;
  }

  static ColumnBatch read(TableSchema schema, int rows, byte[] strips) {
    StripReader reader = new StripReader(new CellReader(strips), rows);
    List<ColumnVector> columns =
        schema.columns().stream().map(column -> reader.readStrip(column.type(), 0)).toList();
    reader.in.checkEnd();
    return new ColumnBatch(schema, columns, rows);
  }

  private ColumnVector readStrip(LakeType type, int pathBytes) {
    byte[] marks = readMarks();
    int values = 0;
    for (byte mark : marks) {
      values += mark;
    }
    repeatedPathBytes += (long) pathBytes * values;
    if (repeatedPathBytes > MAX_REPEATED_PATH_BYTES) {
      throw new MalformedDataException("its rows are larger than any page's");
    }
    if (hasPlanes(type)) {
      return readNumbers(type, marks, values);
    }
    return type.equals(LakeType.FIELDS) ? readDocuments(marks) : readValues(type, marks);
  }

  private static boolean hasPlanes(LakeType type) {
    return switch (type.kind()) {
      case BOOLEAN, INT, DATE, LONG, TIME, TIMESTAMP, TIMESTAMPTZ -> true;
      case DECIMAL -> type.precision() <= LakeType.LONG_DIGITS;
      case FLOAT, DOUBLE, STRING, BINARY, LIST, FIELDS -> false;
    };
  }

  /** Returns 1 for each row that has a value, and 0 for the others. */
  private byte[] readMarks() {
    spareCells -= rows;
    if (spareCells < 0) {
      throw new MalformedDataException("it has more than " + ColumnBatch.MAX_CELLS + " cells");
    }
    byte[] marks = new byte[rows];
    if (in.readBoolean()) {
      int start = in.skip(rows);
      for (int row = 0; row < rows; row++) {
        marks[row] = (byte) Math.min(1, in.buffer()[start + row] & 0xff);
      }
    } else {
      Arrays.fill(marks, (byte) 1);
    }
    return marks;
  }

  private ColumnVector readNumbers(LakeType type, byte[] marks, int values) {
    long[] numbers = new long[rows];
    NumberPlanes.read(in, numbers, values);
    // The values are at the front. Going backward moves each to its row without overwriting any.
    for (int row = rows - 1, left = values; left <= row; row--) {
      numbers[row] = marks[row] == 0 ? 0 : numbers[--left];
    }
    return ColumnVector.ofNumbers(type, marks, numbers);
  }

  private ColumnVector readValues(LakeType type, byte[] marks) {
    int length = in.readLength();
    CellReader values = new CellReader(in.buffer(), in.skip(length), in.position());
    ColumnVector column = readEach(type, marks, values);
    values.checkEnd();
    return column;
  }

  private ColumnVector readEach(LakeType type, byte[] marks, CellReader values) {
    ColumnVector column = new ColumnVector(type);
    column.reserve(rows, values.remaining());
    for (byte mark : marks) {
      if (mark == 0) {
        column.appendNull();
      } else {
        BatchCells.readValue(values, column);
      }
    }
    return column;
  }

  private ColumnVector readDocuments(byte[] marks) {
    ColumnVector column = new ColumnVector(LakeType.FIELDS);
    for (int left = in.readLength(); left > 0; left--) {
      if (--spareFields < 0) {
        throw new MalformedDataException("it has more than " + ColumnBatch.MAX_FIELDS + " fields");
      }
      byte[] path = in.readBytes();
      FieldKind kind = in.readFieldKind();
      ColumnVector values = readStrip(kind.lakeType(), path.length);
      column.fields().add(new DocumentFields.Field(path, kind, values));
    }
    column.reserve(rows, 0);
    for (byte mark : marks) {
      if (mark == 0) {
        column.appendNull();
      } else {
        column.endDocument();
      }
    }
    return column;
  }
}
