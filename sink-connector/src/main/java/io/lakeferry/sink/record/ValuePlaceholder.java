package io.lakeferry.sink.record;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Recognizes each form of the placeholder that Debezium sends for a large value which an update
 * left as it was.
 */
final class ValuePlaceholder {
  private static final Pattern HEX_SETTING = Pattern.compile("hex:((?:\\p{XDigit}{2})+)");

  private final String text;
  private final byte[] bytes;
  private final List<String> texts;
  private final String uuid;

  ValuePlaceholder(String setting) {
    Matcher hex = HEX_SETTING.matcher(setting);
    this.bytes =
        hex.matches()
            ? HexFormat.of().parseHex(hex.group(1))
            : setting.getBytes(StandardCharsets.UTF_8);
    this.text = new String(bytes, StandardCharsets.UTF_8);
    // Bytes are text under each binary.handling.mode but one, and hstore is JSON.
    this.texts =
        List.of(
            text,
            Base64.getEncoder().encodeToString(bytes),
            Base64.getUrlEncoder().encodeToString(bytes),
            HexFormat.of().formatHex(bytes),
            RecordJson.of(Map.of(text, text)));
    this.uuid = UUID.nameUUIDFromBytes(bytes).toString();
  }

  boolean is(@Nullable Object value) {
    if (value instanceof String string) {
      return texts.contains(string);
    }
    if (RecordFields.isScalar(value)) {
      return false;
    }
    if (value instanceof byte[] || value instanceof ByteBuffer) {
      return Arrays.equals(bytes, ConnectTypeMapping.bytes(value));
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
