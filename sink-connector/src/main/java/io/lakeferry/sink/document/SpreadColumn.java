package io.lakeferry.sink.document;

import io.lakeferry.common.model.Column;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.FieldKind;
import java.util.List;

/**
 * The column of one field.
 *
 * @param document the name of the source's column that holds the documents
 * @param path the field's names, with {@link #PATH_SEPARATOR} between them
 * @param kind that of the first value seen
 */
record SpreadColumn(String document, String path, FieldKind kind) {
  /**
   * The documents of a column by this name are the rows themselves, so their fields get no prefix.
   */
  static final String REST = "_rest";

  static final String PATH_SEPARATOR = "\0";

  private static final String NAME_SEPARATOR = "__";
  private static final double PAST_LONGS = 0x1p63;

  String name() {
    String name = path.replace(PATH_SEPARATOR, NAME_SEPARATOR);
    return document.equals(REST) ? name : document + NAME_SEPARATOR + name;
  }

  Column column() {
    return new Column(name(), kind.lakeType(), true);
  }

  static List<String> names(String path) {
    return List.of(path.split(PATH_SEPARATOR, -1));
  }

  /** Whether the value is of this kind, or a number that stays the same number in it. */
  boolean fits(FieldReader field) {
    if (kind == FieldKind.DOUBLE && field.kind() == FieldKind.LONG) {
      long value = field.value().readLong();
      return value != Long.MAX_VALUE && (long) (double) value == value;
    }
    if (kind == FieldKind.LONG && field.kind() == FieldKind.DOUBLE) {
      double value = field.value().readDouble();
      // Unlike ==, this tells -0.0 from 0.
      return value < PAST_LONGS && Double.compare((double) (long) value, value) == 0;
    }
    return kind == field.kind();
  }

  /** Writes a value that {@link #fits}. */
  void write(FieldKind from, byte[] bytes, int start, int end, CellWriter out) {
    if (from == kind) {
      out.writeRaw(bytes, start, end - start);
    } else if (kind == FieldKind.DOUBLE) {
      out.writeDouble((double) new CellReader(bytes, start, end).readLong());
    } else {
      out.writeLong((long) new CellReader(bytes, start, end).readDouble());
    }
  }
}
