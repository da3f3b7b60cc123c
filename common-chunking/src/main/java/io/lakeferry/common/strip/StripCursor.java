package io.lakeferry.common.strip;

import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import java.util.List;

/** Puts a strip's cells back into rows, which come in order. */
final class StripCursor {
  private final LakeType type;
  private final byte[] marks;
  private final Strip.Values values;
  private final CellReader encoded;
  private final List<StripCursor> fields;
  private int next;

  StripCursor(LakeType type, Strip strip) {
    this.type = type;
    this.marks = strip.marks();
    this.values = strip.values();
    this.encoded =
        values instanceof Strip.Encoded bytes ? bytes.reader() : new CellReader(new byte[0]);
    this.fields =
        values instanceof Strip.Documents documents
            ? documents.fields().stream()
                .map(field -> new StripCursor(field.kind().lakeType(), field.strip()))
                .toList()
            : List.of();
  }

  void writeCell(int row, CellWriter out, CellWriter scratch) {
    if (marks[row] == 0) {
      out.writeNull();
      return;
    }
    out.writePresent();
    if (values instanceof Strip.Documents documents) {
      scratch.clear();
      writeFields(row, documents.fields(), scratch);
      out.writeBytes(scratch.buffer(), 0, scratch.size());
    } else {
      writeValue(out);
    }
  }

  private void writeFields(int row, List<Strip.Field> heads, CellWriter out) {
    for (int i = 0; i < fields.size(); i++) {
      StripCursor field = fields.get(i);
      if (field.marks[row] != 0) {
        out.writeBytes(heads.get(i).path());
        heads.get(i).kind().write(out);
        field.writeValue(out);
      }
    }
  }

  private void writeValue(CellWriter out) {
    if (!(values instanceof Strip.Numbers numbers)) {
      int start = encoded.position();
      encoded.skipValue(type);
      out.writeRaw(encoded.buffer(), start, encoded.position() - start);
    } else if (type.kind() == LakeType.Kind.DECIMAL) {
      out.writeUnscaled(numbers.numbers()[next++]);
    } else if (type.kind() == LakeType.Kind.BOOLEAN) {
      out.writeBoolean(numbers.numbers()[next++] != 0);
    } else {
      out.writeLong(numbers.numbers()[next++]);
    }
  }

  /** After the last row. */
  void checkEnd() {
    ColumnBlock.checkEnd(encoded);
    fields.forEach(StripCursor::checkEnd);
  }
}
