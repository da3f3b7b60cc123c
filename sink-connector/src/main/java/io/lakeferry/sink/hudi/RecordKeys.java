package io.lakeferry.sink.hudi;

import io.lakeferry.common.batch.ColumnVector;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.row.BatchObjects;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.RowKey;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.List;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * This class makes the record keys of a table that has a key. They have Hudi's usual form, {@code
 * value} or {@code name:value,name:value}, with backslashes added where that form would give two
 * keys one text.
 */
final class RecordKeys {
  private static final Pattern SEPARATOR = Pattern.compile("[\\\\,]");

  private final List<String> names;
  private final List<Column> columns;
  private final int[] identity;

  private final boolean bare;

  RecordKeys(HudiSchema lakeSchema) {
    this.names = lakeSchema.keyNames();
    this.columns = lakeSchema.schema().columns();
    this.identity = lakeSchema.schema().identity();
    this.bare = identity.length == 1 && !lakeSchema.namesKey();
  }

  /** Takes the vectors of the key's columns, in the key's order. */
  String ofRow(List<ColumnVector> key, int row) {
    return join(part -> BatchObjects.get(key.get(part), row));
  }

  String ofKey(RowKey key) {
    CellReader in = new CellReader(key.bytes());
    return join(part -> in.readCell(columns.get(identity[part]).type()));
  }

  private String join(IntFunction<@Nullable Object> cells) {
    if (bare) {
      return text(cells.apply(0));
    }
    StringBuilder key = new StringBuilder();
    for (int part = 0; part < identity.length; part++) {
      key.append(part == 0 ? "" : ",")
          .append(names.get(part))
          .append(':')
          .append(escaped(cells.apply(part)));
    }
    return key.toString();
  }

  private static String escaped(@Nullable Object cell) {
    return SEPARATOR.matcher(text(cell)).replaceAll("\\\\$0");
  }

  private static String text(@Nullable Object cell) {
    if (cell == null) {
      return "__null__";
    }
    if (cell instanceof List<?> items) {
      return items.stream().map(RecordKeys::escaped).collect(Collectors.joining(",", "[", "]"));
    }
    String text =
        cell instanceof byte[] bytes
            ? HexFormat.of().formatHex(bytes)
            : cell instanceof BigDecimal number ? number.toPlainString() : cell.toString();
    if (text.isEmpty()) {
      return "__empty__";
    }
    return text.startsWith("__") || text.startsWith("\\") ? "\\" + text : text;
  }
}
