package io.lakeferry.sink.hudi;

import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.parquet.ColumnStorage;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.JsonProperties;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.avro.AvroSchemaConverter;
import org.apache.parquet.avro.AvroWriteSupport;
import org.apache.parquet.schema.MessageType;

/**
 * This class converts a table's fields to an Avro schema, which Hudi keeps with each commit, and to
 * a Parquet schema, which the files have.
 */
final class AvroSchemas {
  private AvroSchemas() {}

  /** A field whose name had to change has its column's name as its doc. */
  static Schema avro(List<HudiField> fields) {
    List<Schema.Field> converted = new ArrayList<>();
    for (HudiField field : fields) {
      Column column = field.column();
      Schema type = avro(column.type(), "hoodie.record." + field.name());
      String doc = field.name().equals(column.name()) ? null : column.name();
      converted.add(
          column.optional()
              ? new Schema.Field(field.name(), nullable(type), doc, JsonProperties.NULL_VALUE)
              : new Schema.Field(field.name(), type, doc));
    }
    return Schema.createRecord("record", null, "hoodie", false, converted);
  }

  static MessageType parquet(Schema avro) {
    Configuration threeLevelLists = new Configuration(false);
    threeLevelLists.setBoolean(AvroWriteSupport.WRITE_OLD_LIST_STRUCTURE, false);
    return new AvroSchemaConverter(threeLevelLists).convert(avro);
  }

  /** Spark reads neither Avro's time of day nor a decimal that is not of fixed width. */
  private static Schema avro(LakeType type, String namespace) {
    return switch (type.kind()) {
      case BOOLEAN -> Schema.create(Schema.Type.BOOLEAN);
      case INT -> Schema.create(Schema.Type.INT);
      case LONG, TIME -> Schema.create(Schema.Type.LONG);
      case FLOAT -> Schema.create(Schema.Type.FLOAT);
      case DOUBLE -> Schema.create(Schema.Type.DOUBLE);
      case STRING -> Schema.create(Schema.Type.STRING);
      case BINARY -> Schema.create(Schema.Type.BYTES);
      case FIELDS -> throw new IllegalArgumentException("Hudi takes fields only as columns");
      case DATE -> LogicalTypes.date().addToSchema(Schema.create(Schema.Type.INT));
      case TIMESTAMP ->
          LogicalTypes.localTimestampMicros().addToSchema(Schema.create(Schema.Type.LONG));
      case TIMESTAMPTZ ->
          LogicalTypes.timestampMicros().addToSchema(Schema.create(Schema.Type.LONG));
      case DECIMAL -> {
        int width = ColumnStorage.fixedWidth(type.precision());
        yield LogicalTypes.decimal(type.precision(), type.scale())
            .addToSchema(Schema.createFixed("fixed", null, namespace, width));
      }
      case LIST -> Schema.createArray(nullable(avro(type.elementType(), namespace)));
    };
  }

  private static Schema nullable(Schema type) {
    return Schema.createUnion(Schema.create(Schema.Type.NULL), type);
  }
}
