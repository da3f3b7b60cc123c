package io.lakeferry.sink.record;

import io.lakeferry.sink.record.RowRecord.RecordForm;
import io.lakeferry.sink.record.RowRecord.RecordOperation;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Stops a table at a NULL that may stand for an unchanged TOAST value of PostgreSQL. Debezium has
 * no placeholder for most arrays, for numbers, bits, vectors and geometries, or for bytes that it
 * sends as base64, and sends NULL instead. That can happen only in a column that has had large
 * values.
 */
final class UnmarkedToastCheck {
  /** PostgreSQL moves the largest values out of a row until it is about this small. */
  private static final int TOAST_ROW_BYTES = 2000;

  /** A smaller value is moved only from a row that has many others of nearly its size. */
  private static final int MIN_VALUE_BYTES = 256;

  /** The logical names of the arrays' elements for which there is a placeholder. */
  private static final Set<String> MARKED_ELEMENTS =
      Set.of("", "io.debezium.data.Json", "io.debezium.data.Uuid", "io.debezium.time.Date");

  private static final Set<Schema.Type> MARKED_ELEMENT_TYPES =
      Set.of(Schema.Type.STRING, Schema.Type.BYTES, Schema.Type.INT32, Schema.Type.INT64);

  private final ReaderSettings settings;
  private final Set<String> largeColumns;

  /** The columns that have shown that they hold text, rather than bytes as base64. */
  private final Set<String> textColumns = new HashSet<>();

  /** Whether the log has whole old rows, from which Debezium takes the unchanged values. */
  private boolean fullIdentity;

  UnmarkedToastCheck(ReaderSettings settings, Set<String> largeColumns) {
    this.settings = settings;
    this.largeColumns = new HashSet<>(largeColumns);
  }

  /** What a later session has to know. */
  Set<String> largeColumns() {
    return Set.copyOf(largeColumns);
  }

  void check(RowRecord row) {
    // Lakeferry's own source names what it leaves out.
    if (!row.mayBeFromPostgres() || row.source().has("position")) {
      return;
    }
    if (row.op() == RecordOperation.UPDATE && row.form() == RecordForm.ENVELOPE) {
      fullIdentity = row.before().exist();
    } else if (row.op() == RecordOperation.DELETE && !largeColumns.isEmpty()) {
      fullIdentity = new OldRowImage(row, settings.placeholder()).isWhole();
    }
    if (!(row.after().object() instanceof Struct struct)) {
      return;
    }
    for (Field field : struct.schema().fields()) {
      Object value = struct.getWithoutDefault(field.name());
      if (value == null) {
        requireRealNull(row, field);
      } else if (isUnmarked(field, value)
          && !largeColumns.contains(field.name())
          && bytesOf(value) >= MIN_VALUE_BYTES
          && bytesOf(struct) >= TOAST_ROW_BYTES) {
        largeColumns.add(field.name());
      }
    }
  }

  private void requireRealNull(RowRecord row, Field field) {
    String column = field.name();
    if (!fullIdentity
        && largeColumns.contains(column)
        && row.mayLeaveOutValues()
        && !settings.accepts(Ambiguity.NULLS)) {
      throw new BadRecordException(
          "its column %s is NULL, which Debezium also sends for a large value of that type that an update left as it was"
              .formatted(column),
          "Give the table REPLICA IDENTITY FULL%s%s, and %s. If it is a real NULL, %s"
              .formatted(
                  row.form() == RecordForm.ENVELOPE ? "" : " and remove the transform",
                  field.schema().type() == Schema.Type.STRING
                      ? ", or give Debezium binary.handling.mode=bytes"
                      : "",
                  RecordErrors.NEW_TOPIC,
                  settings.toAccept(Ambiguity.NULLS)));
    }
  }

  private boolean isUnmarked(Field field, Object value) {
    Schema schema = field.schema();
    return switch (schema.type()) {
      case STRING -> schema.name() == null && mayBeBytes(field.name(), value);
      case BYTES -> schema.name() != null;
      case STRUCT -> true;
      case ARRAY -> {
        Schema element = schema.valueSchema();
        yield !MARKED_ELEMENT_TYPES.contains(element.type())
            || !MARKED_ELEMENTS.contains(Objects.requireNonNullElse(element.name(), ""))
            || (element.type() == Schema.Type.STRING
                && element.name() == null
                && mayBeBytes(field.name(), value));
      }
      default -> false;
    };
  }

  private boolean mayBeBytes(String column, Object value) {
    if (textColumns.contains(column)) {
      return false;
    }
    List<?> texts = value instanceof List<?> list ? list : List.of(value);
    if (settings.placeholder().is(value)
        || texts.stream().anyMatch(each -> each instanceof String text && !mayBeBase64(text))) {
      textColumns.add(column);
      largeColumns.remove(column);
      return false;
    }
    return true;
  }

  /** A long run of hex digits is what {@code binary.handling.mode=hex} sends, or a digest. */
  private static boolean mayBeBase64(String text) {
    return text.length() % 4 == 0
        && text.chars()
            .allMatch(c -> c < 128 && (Character.isLetterOrDigit(c) || "+/-_=".indexOf(c) >= 0))
        && (text.length() < MIN_VALUE_BYTES
            || !text.chars().allMatch(c -> Character.isDigit(c) || (c >= 'a' && c <= 'f')));
  }

  /** At least what PostgreSQL needs for the value, give or take its headers. */
  private static long bytesOf(@Nullable Object value) {
    if (RecordFields.isScalar(value)) {
      return value instanceof String text ? text.length() : Long.BYTES;
    }
    if (value instanceof Struct struct) {
      return struct.schema().fields().stream()
          .mapToLong(field -> bytesOf(struct.getWithoutDefault(field.name())))
          .sum();
    }
    if (value instanceof List<?> list) {
      return list.stream().mapToLong(UnmarkedToastCheck::bytesOf).sum();
    }
    if (value instanceof byte[] || value instanceof ByteBuffer) {
      return ConnectTypeMapping.bytes(value).length;
    }
    return value == null ? 0 : Long.BYTES;
  }
}
