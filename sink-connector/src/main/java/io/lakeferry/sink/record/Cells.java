package io.lakeferry.sink.record;

import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.Unchanged;
import java.time.DateTimeException;
import java.util.function.Supplier;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/** Makes cells of a record's fields. A value that is not of its field's type is a bad record. */
final class Cells {
  private Cells() {}

  static Cell of(Fields fields, String name, Dialect dialect) {
    return of(name, fields.schema(name), fields.get(name), dialect);
  }

  static Cell of(String name, @Nullable Schema schema, @Nullable Object value, Dialect dialect) {
    if (schema != null) {
      return converted(name, () -> Mapping.of(schema, dialect).cell(value));
    }
    return value == null ? new Cell(null, null) : Mapping.inferred(value).cell(value);
  }

  /** Without a schema, every kind of value that can be left out is text or JSON. */
  static Cell unchanged(Fields fields, String name, Dialect dialect) {
    Schema schema = fields.schema(name);
    return new Cell(
        schema == null
            ? LakeType.STRING
            : converted(name, () -> Mapping.of(schema, dialect)).type(),
        Unchanged.VALUE);
  }

  static <T> T converted(String field, Supplier<T> conversion) {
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
}
