package io.lakeferry.common.strip;

import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.FieldKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Sorts one column's documents into a strip for each field, so that a block names it once. */
final class FieldStrips {
  /** The head is the field's path and kind, as a document has them. */
  @SuppressWarnings("ArrayRecordComponent") // Only ever compared by its bytes.
  private record Field(byte[] head, StripWriter strip) {}

  private final int rows;
  private final List<Field> fields = new ArrayList<>();

  FieldStrips(int rows) {
    this.rows = rows;
  }

  int size() {
    return fields.size();
  }

  /**
   * Takes the document that the reader is at, or returns false if that needs more than so many new
   * strips. Each field goes to a strip after that of the field before it, which keeps their order.
   */
  boolean add(int row, CellReader cell, int spareStrips) {
    int length = cell.readLength();
    int start = cell.skip(length);
    CellReader in = new CellReader(cell.buffer(), start, start + length);
    int most = fields.size() + spareStrips;
    for (int next = 0; in.remaining() > 0; next++) {
      int head = in.position();
      if (next < fields.size() && in.skipIf(fields.get(next).head)) {
        fields.get(next).strip.add(row, in);
        continue;
      }
      in.skip(in.readLength());
      FieldKind kind = FieldKind.read(in);
      int found = find(next, in.buffer(), head, in.position());
      if (found >= 0) {
        next = found;
      } else if (fields.size() < most) {
        byte[] bytes = Arrays.copyOfRange(in.buffer(), head, in.position());
        fields.add(next, new Field(bytes, new StripWriter(kind.lakeType(), rows)));
      } else {
        return false;
      }
      fields.get(next).strip.add(row, in);
    }
    return true;
  }

  private int find(int first, byte[] bytes, int from, int to) {
    for (int i = first; i < fields.size(); i++) {
      byte[] head = fields.get(i).head;
      if (Arrays.equals(head, 0, head.length, bytes, from, to)) {
        return i;
      }
    }
    return -1;
  }

  void writeTo(CellWriter out, Consumer<CellWriter> afterStrip) {
    out.writeInt(fields.size());
    for (Field field : fields) {
      out.writeRaw(field.head, 0, field.head.length);
      field.strip.writeTo(out);
      afterStrip.accept(out);
    }
  }
}
