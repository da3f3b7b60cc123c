package io.lakeferry.sink.record;

import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Gives access to the fields of a record's key or value, whether its converter made a struct or a
 * schemaless map. Any other value has no fields.
 */
record RecordFields(@Nullable Object object) {
  static final RecordFields NONE = new RecordFields(null);

  boolean exist() {
    return object instanceof Struct || object instanceof Map;
  }

  /**
   * Whether it is one of the usual values that have no parts. Asking a value for an interface that
   * it lacks, such as List, takes many times as long, so the callers ask this first.
   */
  static boolean isScalar(@Nullable Object value) {
    return value instanceof Number || value instanceof String || value instanceof Boolean;
  }

  /** Converters do not keep a map's order, so its names are sorted. */
  List<String> names() {
    if (object instanceof Struct struct) {
      return struct.schema().fields().stream().map(Field::name).toList();
    }
    if (object instanceof Map<?, ?> map) {
      if (!map.keySet().stream().allMatch(String.class::isInstance)) {
        throw new BadRecordException("it is a map whose keys are not text");
      }
      return map.keySet().stream().map(String::valueOf).sorted().toList();
    }
    return List.of();
  }

  boolean has(String name) {
    if (object instanceof Struct) {
      return schema(name) != null;
    }
    return object instanceof Map<?, ?> map && map.containsKey(name);
  }

  /** A column's default is its field's, and must not take the place of a NULL. */
  @Nullable Object get(String name) {
    if (object instanceof Struct struct) {
      return has(name) ? struct.getWithoutDefault(name) : null;
    }
    return object instanceof Map<?, ?> map ? map.get(name) : null;
  }

  long number(String name, long otherwise) {
    return get(name) instanceof Number number ? number.longValue() : otherwise;
  }

  RecordFields child(String name) {
    return new RecordFields(get(name));
  }

  @Nullable Schema schema(String name) {
    Field field = object instanceof Struct struct ? struct.schema().field(name) : null;
    return field == null ? null : field.schema();
  }
}
