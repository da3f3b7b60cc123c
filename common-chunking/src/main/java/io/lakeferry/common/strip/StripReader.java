package io.lakeferry.common.strip;

import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.FieldKind;
import io.lakeferry.common.row.MalformedDataException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Reads a block's strips. A few bytes can stand for many cells, so it counts those. */
final class StripReader {
  private final CellReader in;
  private final int rows;
  private final byte[] noNulls;
  private int spareCells = ColumnBlock.MOST_CELLS;

  StripReader(CellReader in, int rows) {
    this.in = in;
    this.rows = rows;
    this.noNulls = new byte[rows];
    Arrays.fill(noNulls, (byte) 1);
  }

  Strip read(LakeType type) {
    spareCells -= rows;
    if (spareCells < 0) {
      throw new MalformedDataException("it has more than " + ColumnBlock.MOST_CELLS + " cells");
    }
    byte[] marks = noNulls;
    int values = rows;
    if (in.readBoolean()) {
      marks = Arrays.copyOfRange(in.buffer(), in.skip(rows), in.position());
      values = 0;
      for (byte mark : marks) {
        values += Math.min(1, mark & 0xff);
      }
    }
    return new Strip(marks, readValues(type, values));
  }

  private Strip.Values readValues(LakeType type, int count) {
    if (Strip.holdsNumbers(type)) {
      return new Strip.Numbers(Planes.read(count, in));
    }
    int length = in.readLength();
    if (!type.equals(LakeType.FIELDS)) {
      return new Strip.Encoded(in.buffer(), in.skip(length), in.position());
    }
    List<Strip.Field> fields = new ArrayList<>();
    for (int i = 0; i < length; i++) {
      byte[] path = in.readBytes();
      FieldKind kind = FieldKind.read(in);
      fields.add(new Strip.Field(path, kind, read(kind.lakeType())));
    }
    return new Strip.Documents(fields);
  }
}
