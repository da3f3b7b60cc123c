package io.lakeferry.sink.record;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Knows each form in which Debezium says that an update left a TOAST value as it was. */
final class Placeholder {
  private final String text;
  private final byte[] bytes;
  private final String base64;
  private final String uuid;

  Placeholder(String text) {
    this.text = text;
    this.bytes = text.getBytes(StandardCharsets.UTF_8);
    this.base64 = Base64.getEncoder().encodeToString(bytes);
    this.uuid = UUID.nameUUIDFromBytes(bytes).toString();
  }

  boolean is(@Nullable Object value) {
    if (value instanceof String string) {
      // Bytes come as base64 without a schema, and hstore as JSON.
      return string.equals(text)
          || string.equals(base64)
          || (string.length() == 2 * text.length() + 7
              && string.equals(Json.of(Map.of(text, text))));
    }
    if (value instanceof byte[] || value instanceof ByteBuffer) {
      return Arrays.equals(bytes, Mapping.bytes(value));
    }
    if (value instanceof List<?> list) {
      return (list.size() == 1 && (is(list.get(0)) || uuid.equals(list.get(0)))) || spells(list);
    }
    return value instanceof Map<?, ?> map && map.size() == 1 && text.equals(map.get(text));
  }

  private boolean spells(List<?> numbers) {
    return numbers.size() == bytes.length
        && IntStream.range(0, bytes.length)
            .allMatch(
                i -> numbers.get(i) instanceof Number number && number.doubleValue() == bytes[i]);
  }
}
