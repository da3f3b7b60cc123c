package io.lakeferry.sink.document;

import io.lakeferry.sink.lake.NetChanges;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Net changes whose new rows pass through a function, once each, on their way to the lake. */
class MappedChanges extends ForwardingChanges {
  private final NetChanges changes;
  private final UnaryOperator<@Nullable Object[]> map;

  MappedChanges(NetChanges changes, UnaryOperator<@Nullable Object[]> map) {
    super(changes);
    this.changes = changes;
    this.map = map;
  }

  @Override
  public void forEachRow(OldRows oldRows, Consumer<@Nullable Object[]> newRow) {
    changes.forEachRow(oldRows, row -> newRow.accept(map.apply(row)));
  }
}
