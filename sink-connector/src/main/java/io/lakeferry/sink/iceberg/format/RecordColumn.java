package io.lakeferry.sink.iceberg.format;

import io.lakeferry.common.TableException;
import io.lakeferry.common.batch.CellRefusals;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.Unchanged;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/**
 * This converter turns one column's cells into the values of Iceberg's records, and refuses those
 * that the column cannot hold.
 */
final class RecordColumn {
  /** ORC stores an instant from here up to the epoch exactly as it does the one a second later. */
  private static final long FIRST_AMBIGUOUS_MICROS = -999_000;

  private final FileColumn column;
  private final WriteOptions options;
  private final CellRefusals refusals;
  private final ValueRange range;

  RecordColumn(FileColumn column, WriteOptions options) {
    this.column = column;
    this.options = options;
    this.refusals = new CellRefusals(options.table(), column.inLake());
    this.range = new ValueRange(column);
  }

  @Nullable Object convert(@Nullable Object cell) {
    if (cell == Unchanged.VALUE) {
      throw refusals.unchanged();
    }
    if (cell == null && column.field().isRequired()) {
      throw refusals.required();
    }
    Object value = cell == null ? null : checked(column.type(), cell);
    range.add(value);
    return value == null ? null : forRecord(column.type(), value);
  }

  /** The value as Iceberg's metadata has it. */
  private Object checked(LakeType type, Object cell) {
    return switch (type.kind()) {
      case BOOLEAN, INT, DATE, LONG, FLOAT, DOUBLE, STRING -> cell;
      case TIME -> time((Long) cell);
      case TIMESTAMP, TIMESTAMPTZ -> instant((Long) cell);
      case DECIMAL -> decimal(type, (BigDecimal) cell);
      case BINARY, FIELDS -> ByteBuffer.wrap((byte[]) cell);
      case LIST -> elements(type.elementType(), (List<?>) cell);
    };
  }

  private List<@Nullable Object> elements(LakeType type, List<?> cells) {
    List<@Nullable Object> values = new ArrayList<>(cells.size());
    for (Object cell : cells) {
      values.add(cell == null ? null : forRecord(type, checked(type, cell)));
    }
    return values;
  }

  private static Object forRecord(LakeType type, Object value) {
    return switch (type.kind()) {
      case DATE -> DateTimeUtil.dateFromDays((Integer) value);
      case TIME -> DateTimeUtil.timeFromMicros((Long) value);
      case TIMESTAMP -> DateTimeUtil.timestampFromMicros((Long) value);
      case TIMESTAMPTZ -> DateTimeUtil.timestamptzFromMicros((Long) value);
      default -> value;
    };
  }

  private long time(long micros) {
    if (micros < 0 || micros >= CellRefusals.MICROS_PER_DAY) {
      throw refusals.outsideTheDay();
    }
    return micros;
  }

  private long instant(long micros) {
    if (options.format() == FileFormat.ORC && micros >= FIRST_AMBIGUOUS_MICROS && micros < 0) {
      throw new TableException(
          ("Column %s of lake table %s has a time within the last second of 1969, which ORC would"
                  + " move by a second. Set loader.file.format to parquet or avro for this table.")
              .formatted(column.field().name(), options.table()));
    }
    return micros;
  }

  private BigDecimal decimal(LakeType type, BigDecimal cell) {
    if (cell.precision() > type.precision()) {
      throw refusals.tooManyDigits();
    }
    return cell;
  }

  void addTo(FileMetrics metrics) {
    metrics.add(column, range.summary());
  }

  /**
   * This class tracks one column's counts and bounds in one file. The key index and readers skip
   * files by them, and Iceberg's Avro and ORC writers do not give exact ones for every type.
   */
  private static final class ValueRange {
    /** Bounds stay in memory until the file is finished. */
    private static final int MAX_BOUND_LENGTH = 256;

    private final @Nullable Comparator<Object> order;
    private long nulls;
    private long nans;
    private @Nullable Object min;
    private @Nullable Object max;

    ValueRange(FileColumn column) {
      Type type = IcebergTypes.toIceberg(column.type(), column.field());
      this.order = type.isPrimitiveType() ? Comparators.forType(type.asPrimitiveType()) : null;
    }

    void add(@Nullable Object value) {
      if (value == null) {
        nulls++;
      } else if ((value instanceof Float f && f.isNaN())
          || (value instanceof Double d && d.isNaN())) {
        nans++;
      } else if (order != null) {
        if (min == null || order.compare(value, min) < 0) {
          min = FileMetrics.lowerBound(value, MAX_BOUND_LENGTH);
        }
        if (max == null || order.compare(value, max) > 0) {
          max = Objects.requireNonNullElse(FileMetrics.upperBound(value, MAX_BOUND_LENGTH), value);
        }
      }
    }

    FileMetrics.Summary summary() {
      return new FileMetrics.Summary(nulls, nans, min, max, null);
    }
  }
}
