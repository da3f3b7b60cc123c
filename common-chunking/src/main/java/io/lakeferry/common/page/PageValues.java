package io.lakeferry.common.page;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lakeferry.common.config.Settings;
import io.lakeferry.common.row.MalformedDataException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * The Connect values that carry pages and heartbeats: structs for any converter that takes those,
 * and bare bytes for the converter that passes bytes on, which is cheapest.
 */
public final class PageValues {
  public static final String PAGE_FIELD = "lakeferry_page";
  public static final String BYTES_CONVERTER =
      "org.apache.kafka.connect.converters.ByteArrayConverter";

  private static final byte[] HEARTBEAT_MAGIC = {'L', 'F', 'H'};
  private static final int MAX_JSON_HEARTBEAT_BYTES = 512;
  private static final String HEARTBEAT_FIELD = "lakeferry_heartbeat";

  private static final Schema PAGE = schema("Page", PAGE_FIELD, Schema.BYTES_SCHEMA);
  private static final Schema HEARTBEAT = schema("Heartbeat", HEARTBEAT_FIELD, Schema.INT64_SCHEMA);

  private PageValues() {}

  private static Schema schema(String name, String field, Schema type) {
    return SchemaBuilder.struct().name("io.lakeferry." + name).field(field, type).build();
  }

  public static Struct ofPage(byte[] page) {
    return new Struct(PAGE).put(PAGE_FIELD, page);
  }

  public static Struct ofHeartbeat(long epochMillis) {
    return new Struct(HEARTBEAT).put(HEARTBEAT_FIELD, epochMillis);
  }

  /**
   * Whether a connector's own {@code value.converter} takes only bytes. Connect has aliases for it.
   */
  public static boolean takesBytes(Settings connector) {
    return connector
        .raw("value.converter")
        .map(String::strip)
        .filter(List.of(BYTES_CONVERTER, "ByteArrayConverter", "ByteArray")::contains)
        .isPresent();
  }

  /** A heartbeat for that converter. A page is its own bytes there. */
  public static byte[] bytesOfHeartbeat(long epochMillis) {
    return ByteBuffer.allocate(HEARTBEAT_MAGIC.length + Long.BYTES)
        .put(HEARTBEAT_MAGIC)
        .putLong(epochMillis)
        .array();
  }

  public static boolean isHeartbeat(@Nullable Object value) {
    if (value instanceof byte[] bytes) {
      return Arrays.mismatch(bytes, HEARTBEAT_MAGIC) == HEARTBEAT_MAGIC.length
          || (bytes.length <= MAX_JSON_HEARTBEAT_BYTES && fromJson(bytes, HEARTBEAT_FIELD) != null);
    }
    return field(value, HEARTBEAT_FIELD) != null;
  }

  /** Whether it is meant as a page, be that sound or not. */
  public static boolean isPage(@Nullable Object value) {
    if (value instanceof byte[] bytes) {
      return Arrays.mismatch(bytes, PageCodec.MAGIC) == PageCodec.MAGIC.length
          || fromJson(bytes, PAGE_FIELD) != null;
    }
    return field(value, PAGE_FIELD) != null;
  }

  /**
   * The page in a value as a converter delivered it, with or without its schema.
   *
   * @throws MalformedDataException if there is none
   */
  public static byte[] page(@Nullable Object value) {
    Object page =
        value instanceof byte[] sent
            ? Objects.requireNonNullElse(fromJson(sent, PAGE_FIELD), sent)
            : field(value, PAGE_FIELD);
    if (page instanceof byte[] bytes) {
      return bytes;
    }
    if (page instanceof ByteBuffer buffer) {
      return Utils.toArray(buffer);
    }
    if (page instanceof String base64) {
      try {
        return Base64.getDecoder().decode(base64);
      } catch (IllegalArgumentException e) {
        throw new MalformedDataException("it is not valid base64", e);
      }
    }
    throw new MalformedDataException(
        "it has no field %s (source and sink need the same value.converter settings)"
            .formatted(PAGE_FIELD));
  }

  private static @Nullable String fromJson(byte[] value, String name) {
    return value.length > 0 && value[0] == '{' ? JsonValues.find(value, name) : null;
  }

  private static @Nullable Object field(@Nullable Object value, String name) {
    if (value instanceof Struct struct) {
      return struct.schema().field(name) == null ? null : struct.get(name);
    }
    return value instanceof Map<?, ?> map ? map.get(name) : null;
  }

  /** A topic still has the values that JsonConverter wrote before its source went over to bytes. */
  private static final class JsonValues {
    private static final ObjectMapper JSON = new ObjectMapper();

    /** The text of a field, with or without a schema around it. Null for anything else. */
    static @Nullable String find(byte[] value, String field) {
      try {
        JsonNode found = JSON.readTree(value).findValue(field);
        return found == null ? null : found.asText();
      } catch (IOException notJson) {
        return null;
      }
    }
  }
}
