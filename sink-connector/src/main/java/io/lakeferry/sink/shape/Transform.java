package io.lakeferry.sink.shape;

import io.lakeferry.common.model.LakeType;
import java.util.Locale;

/** What is made of a column's value to name a partition. */
public enum Transform {
  IDENTITY,
  YEAR,
  MONTH,
  DAY,
  HOUR,
  BUCKET;

  public boolean isTime() {
    return this != IDENTITY && this != BUCKET;
  }

  public boolean accepts(LakeType type) {
    return switch (type.kind()) {
      case TIMESTAMP, TIMESTAMPTZ -> true;
      case DATE -> this != HOUR;
      case INT, LONG, DECIMAL, STRING, BINARY, TIME -> !isTime();
      case BOOLEAN -> this == IDENTITY;
      case FLOAT, DOUBLE, LIST, FIELDS -> false;
    };
  }

  /** In words, what {@link #accepts} asks for. */
  String needs() {
    return switch (this) {
      case IDENTITY -> "a column that is neither floating-point nor a list";
      case BUCKET -> "a column that is not boolean, floating-point or a list";
      case HOUR -> "a timestamp";
      case YEAR, MONTH, DAY -> "a date or a timestamp";
    };
  }

  /** Its name in {@code partition.by}. */
  public String word() {
    return name().toLowerCase(Locale.ROOT);
  }
}
