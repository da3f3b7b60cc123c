package io.lakeferry.sink.document;

import io.lakeferry.common.model.Column;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.FieldKind;
import java.util.List;
import java.util.Objects;

/**
 * The column of one field.
 *
 * @param document the name of the source's column that holds the documents
 * @param path the field's names, with {@link #PATH_SEPARATOR} between them
 * @param kind that of the first value seen, or DOUBLE once there are integers and fractions
 */
record SpreadColumn(String document, String path, FieldKind kind) {
  /**
   * The documents of a column by this name are the rows themselves, so their fields get no prefix.
   */
  static final String REST = "_rest";

  static final String PATH_SEPARATOR = "\0";

  private static final String NAME_SEPARATOR = "__";

  String name() {
    return name(document, path);
  }

  static String name(String document, String path) {
    String name = path.replace(PATH_SEPARATOR, NAME_SEPARATOR);
    return document.equals(REST) ? name : document + NAME_SEPARATOR + name;
  }

  /** Different fields can have the same name. */
  boolean isFor(String otherDocument, String otherPath) {
    return document.equals(otherDocument) && path.equals(otherPath);
  }

  SpreadColumn widened() {
    return new SpreadColumn(document, path, FieldKind.DOUBLE);
  }

  Column column() {
    return new Column(name(), kind.lakeType(), true);
  }

  static List<String> names(String path) {
    return List.of(path.split(PATH_SEPARATOR, -1));
  }

  /** Whether the value is of this kind, or a number that stays the same number in it. */
  boolean fits(FieldReader field) {
    if (kind == field.kind()) {
      return true;
    }
    if (kind == FieldKind.DOUBLE && field.kind() == FieldKind.LONG) {
      return Numbers.fitsDouble(field.value().readLong());
    }
    return Numbers.isNumeric(field.kind()) && Numbers.convert(field.number(), kind) != null;
  }

  /** Writes a value that {@link #fits}. */
  void write(FieldKind from, byte[] bytes, int start, int end, CellWriter out) {
    if (from == kind) {
      out.writeRaw(bytes, start, end - start);
    } else if (kind == FieldKind.DOUBLE && from == FieldKind.LONG) {
      out.writeDouble((double) new CellReader(bytes, start, end).readLong());
    } else {
      Object number = Numbers.read(from, new CellReader(bytes, start, end));
      out.writeValue(kind.lakeType(), Objects.requireNonNull(Numbers.convert(number, kind)));
    }
  }
}
