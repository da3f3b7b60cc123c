package io.lakeferry.sink.document;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.List;
import java.util.UUID;

/**
 * Gathers the fields of a document that went to no column, as relaxed Extended JSON. They keep
 * their order, so a name that the document repeats is repeated here.
 */
final class Leftovers {
  private static final int RETAINED_CHARS = 1 << 20;
  private static final long MICROS_PER_MILLI = 1000;
  private static final long YEAR_10000_MICROS = 253_402_300_800_000_000L;

  private StringBuilder json = new StringBuilder();

  /** The names of the nested objects that the last field lies in. */
  private List<String> open = List.of();

  void add(FieldReader field) {
    List<String> names = SpreadColumn.names(field.path());
    List<String> parents = names.subList(0, names.size() - 1);
    int shared = 0;
    while (shared < Math.min(open.size(), parents.size())
        && open.get(shared).equals(parents.get(shared))) {
      shared++;
    }
    // The text is kept complete, so the objects that go on are opened again.
    if (json.isEmpty()) {
      json.append('{');
    } else {
      json.setLength(json.length() - shared - 1);
      json.append(',');
    }
    for (String parent : parents.subList(shared, parents.size())) {
      quote(parent).append(":{");
    }
    quote(names.get(parents.size())).append(':');
    value(field);
    json.append("}".repeat(names.size()));
    open = parents;
  }

  /** For a value that is all there is. */
  void setWhole(FieldReader field) {
    value(field);
  }

  /** Writes the cell, and starts on the next document. */
  void moveTo(CellWriter out) {
    out.writeCell(LakeType.STRING, json.isEmpty() ? null : json.toString());
    json.setLength(0);
    if (json.capacity() > RETAINED_CHARS) {
      json = new StringBuilder();
    }
    open = List.of();
  }

  private void value(FieldReader field) {
    CellReader in = field.value();
    switch (field.kind()) {
      case BOOLEAN -> json.append(in.readBoolean());
      case LONG -> json.append(in.readLong());
      case DOUBLE -> number(in.readDouble());
      case STRING -> quote(in.readString());
      case BINARY ->
          json.append("{\"$binary\":{\"base64\":\"")
              .append(Base64.getEncoder().encodeToString(in.readBytes()))
              .append("\",\"subType\":\"00\"}}");
      case INSTANT -> instant(in.readLong());
      case DECIMAL -> tagged("$numberDecimal", in.readString());
      case OBJECT_ID -> tagged("$oid", in.readString());
      case UUID -> tagged("$uuid", in.readString());
      case JSON -> json.append(in.readString());
    }
  }

  /** A double's text always has a point, which tells it from an integer. */
  private void number(double value) {
    if (Double.isFinite(value)) {
      json.append(value);
    } else {
      tagged("$numberDouble", Double.toString(value));
    }
  }

  /** Extended JSON has text for the years 1970 to 9999, and only text can hold microseconds. */
  private void instant(long micros) {
    if ((micros >= 0 && micros < YEAR_10000_MICROS) || micros % MICROS_PER_MILLI != 0) {
      tagged("$date", Instant.EPOCH.plus(micros, ChronoUnit.MICROS).toString());
    } else {
      json.append("{\"$date\":");
      tagged("$numberLong", Long.toString(micros / MICROS_PER_MILLI));
      json.append('}');
    }
  }

  private void tagged(String tag, String text) {
    json.append("{\"").append(tag).append("\":");
    quote(text).append('}');
  }

  private StringBuilder quote(String text) {
    JsonStringEncoder.getInstance().quoteAsString(text, json.append('"'));
    return json.append('"');
  }
}
