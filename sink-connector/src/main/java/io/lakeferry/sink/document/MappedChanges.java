package io.lakeferry.sink.document;

import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.RowKey;
import io.lakeferry.sink.lake.NetChanges;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Net changes whose new rows pass through a function, once each, on their way to the lake. */
class MappedChanges implements NetChanges {
  private final NetChanges changes;
  private final UnaryOperator<@Nullable Object[]> map;

  MappedChanges(NetChanges changes, UnaryOperator<@Nullable Object[]> map) {
    this.changes = changes;
    this.map = map;
  }

  @Override
  public TableSchema schema() {
    return changes.schema();
  }

  @Override
  public List<String> versionsOf() {
    return changes.versionsOf();
  }

  @Override
  public Map<RowKey, Integer> removals() {
    return changes.removals();
  }

  @Override
  public void preview(Consumer<@Nullable Object[]> newRow) {
    changes.preview(newRow);
  }

  @Override
  public boolean standsAlone() {
    return changes.standsAlone();
  }

  @Override
  public void forEachRow(OldRows oldRows, Consumer<@Nullable Object[]> newRow) {
    changes.forEachRow(oldRows, row -> newRow.accept(map.apply(row)));
  }
}
