package io.lakeferry.sink.document;

import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.FieldKind;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Walks the fields of one document after another, without an object for each field. */
final class FieldReader {
  private CellReader in = new CellReader(new byte[0]);
  private int fields;
  private int pathStart;
  private int pathEnd;
  private int valueStart;
  private FieldKind kind = FieldKind.JSON;

  /** Takes the document that the row's reader is at. */
  void open(CellReader row) {
    int length = row.readLength();
    int start = row.skip(length);
    in = new CellReader(row.buffer(), start, start + length);
    fields = 0;
  }

  boolean next() {
    if (in.remaining() == 0) {
      return false;
    }
    fields++;
    pathStart = in.skip(in.readLength());
    pathEnd = in.position();
    kind = FieldKind.read(in);
    valueStart = in.position();
    in.skipValue(kind.lakeType());
    return true;
  }

  /** Whether this is all there is, and has no path: a value that is not an object. */
  boolean isWholeValue() {
    return pathStart == pathEnd && fields == 1 && in.remaining() == 0;
  }

  boolean hasPath(byte[] path) {
    return Arrays.equals(in.buffer(), pathStart, pathEnd, path, 0, path.length);
  }

  int pathBytes() {
    return pathEnd - pathStart;
  }

  int pathHash() {
    return PathIndex.hash(in.buffer(), pathStart, pathEnd);
  }

  /** The names, with a zero between them. */
  String path() {
    return new String(in.buffer(), pathStart, pathBytes(), StandardCharsets.UTF_8);
  }

  FieldKind kind() {
    return kind;
  }

  int valueStart() {
    return valueStart;
  }

  int valueEnd() {
    return in.position();
  }

  /** The value of a field of a numeric kind, in a form that {@link Numbers} takes. */
  Object number() {
    return Numbers.read(kind, value());
  }

  CellReader value() {
    return new CellReader(in.buffer(), valueStart, valueEnd());
  }
}
