package io.lakeferry.sink.document;

import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.strip.ColumnBlock;
import io.lakeferry.common.strip.Strip;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Does what {@link Spreader} does, without looking at a value, for a block in which each field's
 * strip can serve as its column.
 */
final class StripSpreader {
  private final TableSchema schema;
  private final Map<SpreadColumn, Integer> places = new HashMap<>();

  StripSpreader(TableSchema source, List<SpreadColumn> columns) {
    this.schema = SpreadColumns.schema(source, columns);
    columns.forEach(column -> places.put(column, source.columns().size() + places.size()));
  }

  /** Empty if a field is new, is of another kind than its column, or has more than one strip. */
  Optional<ColumnBlock> spread(ColumnBlock block) {
    int width = schema.columns().size();
    if (width > ColumnBlock.MOST_CELLS / block.count()) {
      return Optional.empty();
    }
    Strip nulls = Strip.ofNulls(block.count());
    List<Strip> strips = new ArrayList<>(Collections.nCopies(width, nulls));
    boolean[] taken = new boolean[width];
    for (int i = 0; i < block.strips().size(); i++) {
      Strip strip = block.strips().get(i);
      if (!(strip.values() instanceof Strip.Documents documents)) {
        strips.set(i, strip);
        continue;
      }
      String document = schema.columns().get(i).name();
      for (Strip.Field field : documents.fields()) {
        String path = new String(field.path(), StandardCharsets.UTF_8);
        Integer place = places.get(new SpreadColumn(document, path, field.kind()));
        if (place == null || taken[place]) {
          return Optional.empty();
        }
        taken[place] = true;
        strips.set(place, field.strip());
      }
    }
    return Optional.of(new ColumnBlock(schema, block.count(), strips));
  }
}
