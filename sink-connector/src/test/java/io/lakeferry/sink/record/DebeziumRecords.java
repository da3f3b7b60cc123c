package io.lakeferry.sink.record;

import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.json.JsonConverter;

/**
 * Sends a table's records with their schemas, as {@code DebeziumValuesIT} sees Debezium send them.
 * The table's key is {@code id}, and a row is a list of its values.
 */
final class DebeziumRecords {
  private static final Schema KEY =
      SchemaBuilder.struct().name("dbz.public.t.Key").field("id", Schema.INT32_SCHEMA).build();
  private static final Schema SOURCE =
      SchemaBuilder.struct()
          .field("connector", Schema.STRING_SCHEMA)
          .field("snapshot", SchemaBuilder.string().optional().defaultValue("false").build())
          .build();

  private final RecordSink sink;
  private final String connector;
  private final Schema row;
  private final JsonConverter converter = new JsonConverter();
  private ConnectHeaders headers = new ConnectHeaders();

  /** The columns after {@code id} alternate between name and schema. */
  DebeziumRecords(RecordSink sink, String connector, Object... columns) {
    this.sink = sink;
    this.connector = connector;
    SchemaBuilder fields = SchemaBuilder.struct().name("dbz.public.t.Value").optional();
    fields.field("id", Schema.INT32_SCHEMA);
    for (int i = 0; i < columns.length; i += 2) {
      fields.field((String) columns[i], (Schema) columns[i + 1]);
    }
    this.row = fields.build();
    replacingNulls(false);
  }

  DebeziumRecords replacingNulls(boolean replaces) {
    converter.configure(Map.of("replace.null.with.default", replaces), false);
    return this;
  }

  /** Gives the next record a header. */
  DebeziumRecords header(String name, Object value) {
    headers.add(name, value, null);
    return this;
  }

  DebeziumRecords movingTo(int id) {
    return header("__debezium.newkey", Map.of("id", (byte) id));
  }

  DebeziumRecords movedFrom(int id) {
    return header("__debezium.oldkey", Map.of("id", (byte) id));
  }

  void envelope(String op, List<Object> before, List<Object> after) {
    Schema envelope =
        SchemaBuilder.struct()
            .field("before", row)
            .field("after", row)
            .field("source", SOURCE)
            .field("op", Schema.STRING_SCHEMA)
            .build();
    Struct source =
        new Struct(SOURCE)
            .put("connector", connector)
            .put("snapshot", op.equals("r") ? "true" : null);
    send(
        (after == null ? before : after).get(0),
        new Struct(envelope)
            .put("before", struct(row, before))
            .put("after", struct(row, after))
            .put("source", source)
            .put("op", op));
  }

  /** The marks alternate between the name of an added field and its text. */
  void flattened(List<Object> values, String... marks) {
    SchemaBuilder fields = SchemaBuilder.struct().name(row.name());
    row.fields().forEach(field -> fields.field(field.name(), field.schema()));
    for (int i = 0; i < marks.length; i += 2) {
      fields.field(marks[i], Schema.OPTIONAL_STRING_SCHEMA);
    }
    Struct value = struct(fields.build(), values);
    for (int i = 0; i < marks.length; i += 2) {
      value.put(marks[i], marks[i + 1]);
    }
    send(values.get(0), value);
  }

  void tombstone(int id) {
    send(id, null);
  }

  private static Struct struct(Schema schema, List<Object> values) {
    if (values == null) {
      return null;
    }
    Struct struct = new Struct(schema);
    for (int i = 0; i < values.size(); i++) {
      struct.put(schema.fields().get(i), values.get(i));
    }
    return struct;
  }

  private void send(Object id, Struct value) {
    byte[] wire =
        value == null ? null : converter.fromConnectData(RecordSink.TOPIC, value.schema(), value);
    sink.send(
        0,
        new Struct(KEY).put("id", id),
        converter.toConnectData(RecordSink.TOPIC, wire).value(),
        headers);
    headers = new ConnectHeaders();
  }
}
