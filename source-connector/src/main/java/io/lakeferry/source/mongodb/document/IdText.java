package io.lakeferry.source.mongodb.document;

import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;

/** The text of an {@code _id}. Two values that can be in one collection never have the same. */
final class IdText {
  /** The strings that could be taken for another value's text, and the empty one. */
  private static final Pattern AMBIGUOUS =
      Pattern.compile("(?s)[0-9a-f]{24}|0|-?[1-9][0-9]{0,18}|true|false|null|[\"{].*|");

  private IdText() {}

  static String of(Elements id, ExtendedJson json) {
    return switch (id.type()) {
      case OBJECT_ID -> id.objectId();
      case INT32, INT64 -> Long.toString(id.integer());
      case STRING -> ofString(id, json);
      case DOUBLE -> "{\"$numberDouble\":\"" + ExtendedJson.digits(id.float64()) + "\"}";
      default -> id.isUuid() ? "{\"$uuid\":\"" + id.uuid() + "\"}" : json.text(id);
    };
  }

  private static String ofString(Elements id, ExtendedJson json) {
    String text = new String(id.bytes(), id.textStart(), id.textLength(), StandardCharsets.UTF_8);
    return Utf8.isValid(id.bytes(), id.textStart(), id.textLength())
            && !AMBIGUOUS.matcher(text).matches()
        ? text
        : json.text(id);
  }
}
