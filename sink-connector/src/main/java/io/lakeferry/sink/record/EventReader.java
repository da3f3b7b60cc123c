package io.lakeferry.sink.record;

import com.fasterxml.jackson.databind.JsonNode;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.model.Unchanged;
import io.lakeferry.common.page.Envelope;
import io.lakeferry.sink.lake.LogPlace;
import java.time.DateTimeException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.header.Header;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads one topic's records, whether they are Debezium's envelopes or plain rows. */
final class EventReader {
  private static final Logger LOG = LoggerFactory.getLogger(EventReader.class);
  private static final String OLD_KEY = "__debezium.oldkey";
  private static final String NEW_KEY = "__debezium.newkey";

  private final List<String> primaryKey;
  private final Placeholder placeholder;
  private boolean warnedOfLookups;

  EventReader(List<String> primaryKey, Placeholder placeholder) {
    this.primaryKey = primaryKey;
    this.placeholder = placeholder;
  }

  /** Whether it is a heartbeat, or Debezium's news of a transaction, a schema or a log message. */
  static boolean holdsNoRow(SinkRecord record) {
    Fields value = new Fields(record.value());
    return Envelope.isHeartbeat(record.value())
        || (value.has("ts_ms")
            && new Fields(record.key()).has("serverName")
            && value.names().size() == 1)
        || (value.has("status") && value.has("event_count") && value.has("data_collections"))
        || (value.has("ddl") && value.has("source") && value.has("databaseName"))
        || (isEnvelope(value) && "m".equals(value.get("op")));
  }

  private static boolean isEnvelope(Fields value) {
    return value.has("op") && value.child("source").has("connector");
  }

  Event read(SinkRecord record) {
    try {
      Fields value = new Fields(record.value());
      if (holdsNoRow(record)) {
        return new Event(record, new Event.Nothing());
      }
      if (record.value() == null) {
        return new Event(record, new Event.Tombstone());
      }
      return isEnvelope(value) ? envelope(record, value) : new Event(record, plain(record, value));
    } catch (BadRecordException e) {
      return new Event(record, new Event.Bad(e));
    }
  }

  private Event.Content plain(SinkRecord record, Fields value) {
    if (!value.exist()) {
      throw new BadRecordException("its value is not an object with fields (see value.converter)");
    }
    if (value.child("schema").has("type") && value.has("payload") && value.names().size() == 2) {
      throw new BadRecordException(
          "its value has a schema that was not read (set value.converter.schemas.enable=true)");
    }
    List<String> key = keyNames(record);
    return new Event.Put(
        key,
        null,
        row(record, key, value, Dialect.PLAIN, false),
        false,
        value.object() instanceof Map ? value : null);
  }

  private Event envelope(SinkRecord record, Fields value) {
    Fields source = value.child("source");
    Dialect dialect = Dialect.ofConnector(source.get("connector"));
    String op = String.valueOf(value.get("op"));
    long at =
        source.get("ts_ms") instanceof Number time ? time.longValue() : Event.timestampOf(record);
    if (dialect == Dialect.MONGODB) {
      return new Event(record, document(record, op, value), LogPlace.UNKNOWN, at, null);
    }
    boolean streamed = dialect == Dialect.POSTGRES && !op.equals("r");
    LogPlace place = streamed ? place(source, at) : LogPlace.UNKNOWN;
    Object move = streamed ? move(record, op, place) : null;
    boolean mayLeaveOut = streamed && (op.equals("u") || move != null);
    return new Event(record, change(record, op, value, dialect, mayLeaveOut), place, at, move);
  }

  private Event.Content change(
      SinkRecord record, String op, Fields value, Dialect dialect, boolean mayLeaveOut) {
    List<String> key = keyNames(record);
    if (key.isEmpty() && record.key() != null) {
      throw new BadRecordException(
          "its key has no fields (key.converter has to match the source's, or set primary.key)");
    }
    Fields before = value.child("before");
    return switch (op) {
      case "t" -> new Event.Truncate();
      case "d" ->
          new Event.Delete(
              key, key.isEmpty() ? whole(before, dialect) : keyCells(record, key, before, dialect));
      case "r", "c", "u" -> {
        Fields after = value.child("after");
        if (!after.exist()) {
          throw new BadRecordException("its field after holds no row");
        }
        boolean update = op.equals("u");
        yield new Event.Put(
            key,
            update ? identity(key, before, dialect) : null,
            row(record, key, after, dialect, mayLeaveOut),
            update,
            null);
      }
      default -> throw unknownOp();
    };
  }

  private Event.Content document(SinkRecord record, String op, Fields value) {
    List<String> key = List.of(Documents.ID);
    if (!primaryKey.isEmpty() && !primaryKey.equals(key)) {
      throw new BadRecordException("a document's key is its _id (remove primary.key)");
    }
    Fields id = new Fields(record.key());
    if (op.equals("d")) {
      return new Event.Delete(key, converted("id", () -> Documents.key(id)));
    }
    if (!Set.of("r", "c", "u").contains(op)) {
      throw unknownOp();
    }
    if (value.get("after") instanceof String json) {
      return new Event.Put(
          key, null, converted("after", () -> Documents.row(id, json)), op.equals("u"), null);
    }
    if (!op.equals("u")) {
      throw new BadRecordException("its field after holds no document");
    }
    if (!warnedOfLookups) {
      warnedOfLookups = true;
      LOG.warn(
          "Updates without their document are passed over, first at offset {} of topic {}. That is harmless if the document"
              + " was deleted before Debezium looked it up, but loses updates unless capture.mode has update_full in it.",
          record.originalKafkaOffset(),
          record.originalTopic());
    }
    return new Event.Nothing();
  }

  private static BadRecordException unknownOp() {
    return new BadRecordException("its op is of no known kind");
  }

  /** The delete that a tombstone stands for in a table of this schema. */
  Event.Delete tombstone(SinkRecord record, TableSchema schema) {
    if (Documents.areIn(schema)) {
      return new Event.Delete(
          schema.key(), converted("id", () -> Documents.key(new Fields(record.key()))));
    }
    if (schema.keyless()) {
      throw new BadRecordException(
          "it is a tombstone, and the table has no key to delete by (set primary.key)");
    }
    // The dialect decides only between types whose values are the same.
    Map<String, Cell> cells = keyCells(record, schema.key(), new Fields(null), Dialect.PLAIN);
    cells.replaceAll(
        (name, cell) ->
            Columns.relabelled(cell, schema.columns().get(schema.indexOf(name)).type()));
    return new Event.Delete(schema.key(), cells);
  }

  private List<String> keyNames(SinkRecord record) {
    return primaryKey.isEmpty() ? new Fields(record.key()).names() : primaryKey;
  }

  private Map<String, Cell> row(
      SinkRecord record, List<String> key, Fields fields, Dialect dialect, boolean mayLeaveOut) {
    Map<String, Cell> row = new LinkedHashMap<>();
    for (String name : fields.names()) {
      row.put(
          name,
          mayLeaveOut && placeholder.is(fields.get(name))
              ? unchanged(fields, name, dialect)
              : cell(fields, name, dialect));
    }
    for (String name : key) {
      if (!row.containsKey(name) || !row.get(name).hasValue()) {
        row.put(name, keyCell(record, key, name, dialect));
      }
    }
    return row;
  }

  private static Cell unchanged(Fields fields, String name, Dialect dialect) {
    Schema schema = fields.schema(name);
    return new Cell(
        schema == null
            ? LakeType.STRING
            : converted(name, () -> Mapping.of(schema, dialect)).type(),
        Unchanged.VALUE);
  }

  /** The key as it was before an update, or the whole row if there is no key. */
  private @Nullable Map<String, Cell> identity(List<String> key, Fields before, Dialect dialect) {
    if (key.isEmpty()) {
      return whole(before, dialect);
    }
    // Debezium sends a change of its own key as a delete and a create.
    if (primaryKey.isEmpty() || key.stream().anyMatch(name -> before.get(name) == null)) {
      return null;
    }
    return cells(before, key, dialect);
  }

  private static Map<String, Cell> whole(Fields before, Dialect dialect) {
    if (!before.exist()) {
      throw new BadRecordException(
          "it has neither a key nor the old row (set primary.key, or REPLICA IDENTITY FULL on the table)");
    }
    return cells(before, before.names(), dialect);
  }

  private static Map<String, Cell> cells(Fields fields, List<String> names, Dialect dialect) {
    Map<String, Cell> cells = new LinkedHashMap<>();
    names.forEach(name -> cells.put(name, cell(fields, name, dialect)));
    return cells;
  }

  private static Map<String, Cell> keyCells(
      SinkRecord record, List<String> key, Fields before, Dialect dialect) {
    Map<String, Cell> cells = new LinkedHashMap<>();
    for (String name : key) {
      cells.put(
          name,
          before.get(name) != null
              ? cell(before, name, dialect)
              : keyCell(record, key, name, dialect));
    }
    return cells;
  }

  /** A key without fields is the value of the table's one key column. */
  private static Cell keyCell(SinkRecord record, List<String> key, String name, Dialect dialect) {
    Fields fields = new Fields(record.key());
    Cell cell =
        fields.exist() || key.size() > 1
            ? cell(fields, name, dialect)
            : cell(name, record.keySchema(), record.key(), dialect);
    if (!cell.hasValue()) {
      throw new BadRecordException("it has no value for the key column " + name);
    }
    return cell;
  }

  private static Cell cell(Fields fields, String name, Dialect dialect) {
    return cell(name, fields.schema(name), fields.get(name), dialect);
  }

  private static Cell cell(
      String name, @Nullable Schema schema, @Nullable Object value, Dialect dialect) {
    if (schema != null) {
      return converted(name, () -> Mapping.of(schema, dialect).cell(value));
    }
    return value == null ? new Cell(null, null) : Mapping.inferred(value).cell(value);
  }

  private static <T> T converted(String field, Supplier<T> conversion) {
    try {
      return conversion.get();
    } catch (ArithmeticException
        | ClassCastException
        | DataException
        | DateTimeException
        | IllegalArgumentException e) {
      throw new BadRecordException("its field " + field + " holds no value of its type", e);
    }
  }

  private static LogPlace place(Fields source, long at) {
    if (!(source.get("sequence") instanceof String sequence)) {
      return LogPlace.UNKNOWN;
    }
    JsonNode positions = Json.parse(sequence);
    return new LogPlace(at, positions.path(0).asLong(), positions.path(1).asLong());
  }

  /**
   * Both halves of a key change have one position. That pairs them whatever a header's converter
   * has made of the other key, which is needed only where there is no position.
   */
  private static @Nullable Object move(SinkRecord record, String op, LogPlace place) {
    Header other = record.headers().lastWithName(op.equals("d") ? NEW_KEY : OLD_KEY);
    if (other == null || !(op.equals("d") || op.equals("c"))) {
      return null;
    }
    if (place.isKnown()) {
      return place.lsn();
    }
    return op.equals("d")
        ? List.of(text(record.key()), text(other.value()))
        : List.of(text(other.value()), text(record.key()));
  }

  private static List<String> text(@Nullable Object key) {
    Fields fields = new Fields(key);
    return fields.names().stream()
        .sorted()
        .map(name -> Json.of(fields.get(name)).replace("\"", ""))
        .toList();
  }
}
