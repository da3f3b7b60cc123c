package io.lakeferry.source.mongodb.document;

import io.lakeferry.common.TableException;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.page.Payload;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.FieldKind;
import io.lakeferry.source.database.RowLimit;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.bson.BsonType;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/** Writes one collection's documents as rows of its {@link DocumentLayout}. One thread uses it. */
public final class DocumentConverter {
  private static final int MAX_FLAT_BYTES = Math.min(Payload.MAX_ROW_BYTES, RowLimit.bytes());

  private static final byte[] ID = DocumentLayout.ID.getBytes(StandardCharsets.UTF_8);
  private static final long LAST_MILLISECOND = Long.MAX_VALUE / 1000;

  private final DocumentLayout layout;
  private final TableSchema schema;
  private final List<HintedField> hinted = new ArrayList<>();
  private final @Nullable Object[] hintedValues;
  private final boolean[] hintedSeen;
  private final ExtendedJson json;
  private final CellWriter fields;
  private final CellWriter row;
  private byte[] path = new byte[256];

  /** They grow with the documents, so one thread's converters share them, however many it has. */
  public static final class Buffers {
    private final ExtendedJson json = new ExtendedJson();
    private final CellWriter fields = new CellWriter();
    private final CellWriter row = new CellWriter();
  }

  public DocumentConverter(DocumentLayout layout) {
    this(layout, new Buffers());
  }

  public DocumentConverter(DocumentLayout layout, Buffers buffers) {
    this.json = buffers.json;
    this.fields = buffers.fields;
    this.row = buffers.row;
    this.layout = layout;
    this.schema = new TableSchema(layout.columns(), List.of(DocumentLayout.ID));
    layout.hints().forEach((name, type) -> hinted.add(new HintedField(name, type)));
    this.hintedValues = new Object[hinted.size()];
    this.hintedSeen = new boolean[hinted.size()];
  }

  /** Always the same instance. */
  public List<Column> columns() {
    return schema.columns();
  }

  /** Writes a cell for each column. */
  public void write(RawBsonDocument document, CellWriter out) {
    fields.clear();
    Arrays.fill(hintedValues, null);
    Arrays.fill(hintedSeen, false);
    String id = null;
    for (Elements in = Elements.of(document); in.next(); ) {
      if (id == null && in.isNamed(ID)) {
        id = IdText.of(in, json);
      } else {
        field(in, 0, 0);
      }
    }
    out.writePresent();
    out.writeString(required(id));
    for (int i = 0; i < hintedValues.length; i++) {
      out.writeCell(hinted.get(i).type(), hintedValues[i]);
      hintedValues[i] = null;
    }
    if (fields.size() == 0) {
      out.writeNull();
    } else {
      out.writePresent();
      out.writeBytes(fields.buffer(), 0, fields.size());
    }
  }

  /** The same cells as objects. */
  public @Nullable Object[] toRow(RawBsonDocument document) {
    row.clear();
    write(document, row);
    return new CellReader(row.buffer(), 0, row.size()).readRow(schema);
  }

  /** The text of the document's {@code _id}. */
  public String id(RawBsonDocument document) {
    for (Elements in = Elements.of(document); in.next(); ) {
      if (in.isNamed(ID)) {
        return IdText.of(in, json);
      }
    }
    return required(null);
  }

  private String required(@Nullable String id) {
    if (id == null) {
      throw new TableException(
          "Cannot mirror collection %s: it has a document without an _id. Copy it into a new collection, or exclude it."
              .formatted(layout.collection()));
    }
    return id;
  }

  private void field(Elements in, int nameAt, int depth) {
    boolean isNull = in.type() == BsonType.NULL;
    if (isNull && !layout.exact()) {
      return;
    }
    boolean nests = depth < layout.nesting() && in.isDocumentWithFields();
    if (depth == 0 && !nests && hintedValues.length == 0 && in.hasValidName()) {
      fields.writeBytes(in.bytes(), in.nameStart(), in.nameLength());
      value(in);
      return;
    }
    int pathLength = putName(in, nameAt);
    for (int i = 0; i < hintedValues.length; i++) {
      if (!isNull && !hintedSeen[i] && hinted.get(i).isAt(path, pathLength)) {
        hintedSeen[i] = true;
        hintedValues[i] = hinted.get(i).read(in, json);
        if (hintedValues[i] != null) {
          return;
        }
        // A misfit stays one field. The hinted column has its name, so the sink leaves it over.
        nests = false;
      }
    }
    if (nests) {
      path[pathLength] = 0;
      for (Elements child = in.children(); child.next(); ) {
        field(child, pathLength + 1, depth + 1);
      }
      return;
    }
    fields.writeBytes(path, 0, pathLength);
    value(in);
    // Each field repeats its parents' names, so a small document can flatten into a vast row.
    if (fields.size() > MAX_FLAT_BYTES) {
      throw new TableException(
          ("Collection %s has a document that flattens into more than %d bytes. Lower max.table.nesting,"
                  + " or shorten that document and give full.refresh a new value.")
              .formatted(layout.collection(), MAX_FLAT_BYTES));
    }
  }

  /** Returns where the name ends in the path, which has room for one more byte. */
  private int putName(Elements in, int at) {
    if (in.hasValidName()) {
      return putName(in.bytes(), in.nameStart(), in.nameLength(), at);
    }
    CellWriter escaped = json.ofName(in);
    return putName(escaped.buffer(), 0, escaped.size(), at);
  }

  private int putName(byte[] bytes, int start, int length, int at) {
    if (at + length >= path.length) {
      path = Arrays.copyOf(path, 2 * (at + length));
    }
    System.arraycopy(bytes, start, path, at, length);
    return at + length;
  }

  private void value(Elements in) {
    switch (in.type()) {
      case BOOLEAN -> as(FieldKind.BOOLEAN).writeBoolean(in.bool());
      case INT32, INT64 -> integer(in);
      case DOUBLE -> as(FieldKind.DOUBLE).writeDouble(in.float64());
      case DECIMAL128 -> as(FieldKind.DECIMAL).writeString(in.decimalText());
      case OBJECT_ID -> as(FieldKind.OBJECT_ID).writeString(in.objectId());
      case STRING -> string(in);
      case DATE_TIME -> date(in);
      case BINARY -> binary(in);
      default -> asJson(in);
    }
  }

  private void integer(Elements in) {
    if (layout.exact() && in.type() == BsonType.INT64) {
      asJson(in);
    } else {
      as(FieldKind.LONG).writeLong(in.integer());
    }
  }

  private void string(Elements in) {
    if (Utf8.isValid(in.bytes(), in.textStart(), in.textLength())) {
      as(FieldKind.STRING).writeBytes(in.bytes(), in.textStart(), in.textLength());
    } else {
      asJson(in);
    }
  }

  private void date(Elements in) {
    if (in.int64() >= -LAST_MILLISECOND && in.int64() <= LAST_MILLISECOND) {
      as(FieldKind.INSTANT).writeLong(in.int64() * 1000);
    } else {
      asJson(in);
    }
  }

  private void binary(Elements in) {
    if (in.subtype() == 0) {
      as(FieldKind.BINARY).writeBytes(in.bytes(), in.binaryStart(), in.int32());
    } else if (in.isUuid()) {
      as(FieldKind.UUID).writeString(in.uuid());
    } else {
      asJson(in);
    }
  }

  private void asJson(Elements in) {
    CellWriter text = json.of(in);
    as(FieldKind.JSON).writeBytes(text.buffer(), 0, text.size());
  }

  private CellWriter as(FieldKind kind) {
    kind.write(fields);
    return fields;
  }
}
