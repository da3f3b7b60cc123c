package io.lakeferry.cli.verify;

import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.CellWriter;
import java.math.BigDecimal;
import java.util.List;
import org.apache.commons.codec.digest.MurmurHash3;
import org.jspecify.annotations.Nullable;

/**
 * Hashes rows by their values alone. A NULL counts as no column, and a number as the same in any
 * width or scale, so that adding or widening a column changes no hash. Not thread-safe.
 */
final class RowHasher {
  private final int[] names;
  private final int[] key;
  private final CellWriter bytes = new CellWriter();

  RowHasher(TableSchema schema) {
    names = schema.columns().stream().mapToInt(column -> column.name().hashCode()).toArray();
    key = schema.identity();
  }

  /** A keyless row is its own key. */
  long key(@Nullable Object[] row) {
    for (int column : key) {
      writeCell(column, row);
    }
    return finish();
  }

  long row(@Nullable Object[] row) {
    for (int column = 0; column < names.length; column++) {
      writeCell(column, row);
    }
    return finish();
  }

  long cell(int column, @Nullable Object[] row) {
    writeCell(column, row);
    return finish();
  }

  private void writeCell(int column, @Nullable Object[] row) {
    if (row[column] != null) {
      bytes.writeInt(names[column]);
      write(row[column]);
    }
  }

  private void write(@Nullable Object value) {
    if (value == null) {
      bytes.writeNull();
      return;
    }
    bytes.writePresent();
    if (value instanceof Integer || value instanceof Long) {
      bytes.writeLong(((Number) value).longValue());
    } else if (value instanceof String text) {
      bytes.writeString(text);
    } else if (value instanceof BigDecimal decimal) {
      BigDecimal shortest = decimal.stripTrailingZeros();
      bytes.writeInt(shortest.scale());
      bytes.writeBytes(shortest.unscaledValue().toByteArray());
    } else if (value instanceof Number floating) {
      bytes.writeDouble(floating.doubleValue());
    } else if (value instanceof Boolean flag) {
      bytes.writeBoolean(flag);
    } else if (value instanceof List<?> list) {
      bytes.writeInt(list.size());
      list.forEach(this::write);
    } else {
      bytes.writeBytes((byte[]) value);
    }
  }

  private long finish() {
    long hash = MurmurHash3.hash128x64(bytes.buffer(), 0, bytes.size(), 0)[0];
    bytes.clear();
    return hash;
  }
}
