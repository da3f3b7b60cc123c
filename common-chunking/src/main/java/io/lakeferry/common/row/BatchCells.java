package io.lakeferry.common.row;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.batch.ColumnVector;
import io.lakeferry.common.batch.FieldReader;
import io.lakeferry.common.model.FieldKind;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import java.util.function.Consumer;

/**
 * This codec converts between batches and encoded cells, the form in which rows are stored in
 * payloads, keys and the sink's scratch files.
 */
public final class BatchCells {
  private BatchCells() {}

  /**
   * Decodes all that the reader has left.
   *
   * @throws MalformedDataException unless that is exactly this many rows, with no unchanged cell
   */
  public static ColumnBatch readRows(TableSchema schema, int count, CellReader in) {
    ColumnBatch batch = new ColumnBatch(schema);
    for (int row = 0; row < count; row++) {
      for (int column = 0; column < batch.width(); column++) {
        readCell(in, batch.column(column));
      }
      batch.endRow();
    }
    in.checkEnd();
    return batch;
  }

  /** Appends the next cell, which cannot be unchanged, to the vector. */
  public static void readCell(CellReader in, ColumnVector to) {
    if (in.readPresent()) {
      readValue(in, to);
    } else {
      to.appendNull();
    }
  }

  /** Returns the next cell as a vector of one row. Text and binary stay in the reader's buffer. */
  public static ColumnVector viewCell(CellReader in, LakeType type) {
    ColumnVector cell = new ColumnVector(type);
    if (!in.readPresent()) {
      cell.appendNull();
    } else if (type.equals(LakeType.STRING) || type.equals(LakeType.BINARY)) {
      int length = in.readLength();
      return ColumnVector.ofBytes(type, in.buffer(), in.skip(length), length);
    } else {
      readValue(in, cell);
    }
    return cell;
  }

  /** Appends a value that comes without the mark that it is present. */
  public static void readValue(CellReader in, ColumnVector to) {
    switch (to.type().kind()) {
      case BOOLEAN -> to.appendBoolean(in.readBoolean());
      case INT, DATE, LONG, TIME, TIMESTAMP, TIMESTAMPTZ -> to.appendLong(in.readLong());
      case FLOAT -> to.appendFloat(in.readFloat());
      case DOUBLE -> to.appendDouble(in.readDouble());
      case DECIMAL -> readDecimal(in, to);
      case STRING, BINARY -> {
        int length = in.readLength();
        to.appendBytes(in.buffer(), in.skip(length), length);
      }
      case LIST -> readList(in, to);
      case FIELDS -> {
        int length = in.readLength();
        readFields(new CellReader(in.buffer(), in.skip(length), in.position()), to);
      }
    }
  }

  private static void readDecimal(CellReader in, ColumnVector to) {
    int length = in.readDecimalLength();
    if (length <= Long.BYTES) {
      to.appendUnscaled(in.readSigned(length));
    } else {
      to.appendUnscaled(in.buffer(), in.skip(length), length);
    }
  }

  private static void readList(CellReader in, ColumnVector to) {
    int size = in.readLength();
    to.elements().reserve(size, 0);
    for (int i = 0; i < size; i++) {
      readCell(in, to.elements());
    }
    in.endList(size);
    to.endList();
  }

  /** Appends the document whose fields are all that the reader has left. */
  static void readFields(CellReader in, ColumnVector to) {
    while (in.remaining() > 0) {
      int pathStart = in.skip(in.readLength());
      int pathEnd = in.position();
      FieldKind kind = in.readFieldKind();
      readValue(in, to.appendField(in.buffer(), pathStart, pathEnd, kind));
    }
    to.endDocument();
  }

  /** Hands over each row as cells, which are valid until the taker returns. */
  public static void forEachRow(ColumnBatch batch, Consumer<CellReader> taker) {
    CellWriter cells = new CellWriter();
    for (int row = 0; row < batch.size(); row++) {
      cells.clear();
      writeRow(batch, row, cells);
      taker.accept(cells.reader());
    }
  }

  public static void writeRows(ColumnBatch batch, int from, int to, CellWriter out) {
    for (int row = from; row < to; row++) {
      writeRow(batch, row, out);
    }
  }

  public static void writeRow(ColumnBatch batch, int row, CellWriter out) {
    for (int column = 0; column < batch.width(); column++) {
      writeCell(batch.column(column), row, out);
    }
  }

  public static void writeCell(ColumnVector from, int row, CellWriter out) {
    if (from.hasValue(row)) {
      out.writePresent();
      writeValue(from, row, out);
    } else {
      out.writeInt(from.isUnchanged(row) ? CellReader.UNCHANGED : CellReader.NULL);
    }
  }

  /** Writes a value without the mark that it is present. */
  public static void writeValue(ColumnVector from, int row, CellWriter out) {
    switch (from.type().kind()) {
      case BOOLEAN -> out.writeBoolean(from.getLong(row) != 0);
      case INT, DATE, LONG, TIME, TIMESTAMP, TIMESTAMPTZ -> out.writeLong(from.getLong(row));
      case FLOAT -> out.writeFloat(from.getFloat(row));
      case DOUBLE -> out.writeDouble(from.getDouble(row));
      case DECIMAL, STRING, BINARY -> {
        if (from.holdsNumbers()) {
          out.writeUnscaled(from.getLong(row));
        } else {
          out.writeBytes(from.bytes(), from.start(row), from.length(row));
        }
      }
      case LIST -> writeList(from, row, out);
      case FIELDS -> {
        out.writeInt(Math.toIntExact(fieldsSize(from, row)));
        writeFields(from, row, out);
      }
    }
  }

  private static void writeList(ColumnVector from, int row, CellWriter out) {
    out.writeInt(from.length(row));
    for (int i = from.start(row); i < from.end(row); i++) {
      writeCell(from.elements(), i, out);
    }
    if (from.length(row) > 0) {
      out.writeInt(0);
    }
  }

  static void writeFields(ColumnVector from, int row, CellWriter out) {
    for (FieldReader field = new FieldReader(from, row); field.next(); ) {
      out.writeBytes(field.pathBytes(), field.pathStart(), field.pathLength());
      out.writeFieldKind(field.kind());
      writeValue(field.values(), field.index(), out);
    }
  }

  /** The number of bytes that {@link #writeRow} would write. Pages and limits go by this size. */
  public static long rowSize(ColumnBatch batch, int row) {
    long size = 0;
    for (int column = 0; column < batch.width(); column++) {
      size += cellSize(batch.column(column), row);
    }
    return size;
  }

  private static long cellSize(ColumnVector from, int row) {
    return from.hasValue(row) ? 1 + valueSize(from, row) : 1;
  }

  /** The number of bytes that {@link #writeValue} would write. */
  public static long valueSize(ColumnVector from, int row) {
    LakeType.Kind kind = from.type().kind();
    if (!from.holdsNumbers()) {
      return kind == LakeType.Kind.LIST
          ? listSize(from, row)
          : withLength(kind == LakeType.Kind.FIELDS ? fieldsSize(from, row) : from.length(row));
    }

    if (kind == LakeType.Kind.DECIMAL) {
      return 1L + ColumnVector.unscaledLength(from.getLong(row));
    }
    if (kind == LakeType.Kind.DOUBLE) {
      return Double.BYTES;
    }
    return kind == LakeType.Kind.FLOAT ? Float.BYTES : CellWriter.longSize(from.getLong(row));
  }

  private static long listSize(ColumnVector from, int row) {
    long size = CellWriter.longSize(from.length(row)) + (from.length(row) > 0 ? 1L : 0L);
    for (int i = from.start(row); i < from.end(row); i++) {
      size += cellSize(from.elements(), i);
    }
    return size;
  }

  private static long fieldsSize(ColumnVector from, int row) {
    long size = 0;
    for (FieldReader field = new FieldReader(from, row); field.next(); ) {
      long head = withLength(field.pathLength()) + 1;
      size += head + valueSize(field.values(), field.index());
    }
    return size;
  }

  private static long withLength(long bytes) {
    return CellWriter.longSize(bytes) + bytes;
  }
}
