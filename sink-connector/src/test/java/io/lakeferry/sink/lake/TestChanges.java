package io.lakeferry.sink.lake;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.ChangeCodec;
import io.lakeferry.common.row.RowKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Net changes, spelled out by a test. */
public final class TestChanges implements NetChanges {
  private final TableSchema schema;
  private final Map<RowKey, Integer> removals = new HashMap<>();
  private final List<Object[]> rows = new ArrayList<>();
  private final Set<RowKey> lookups = new HashSet<>();
  private final List<Object[]> found = new ArrayList<>();

  public TestChanges(TableSchema schema) {
    this.schema = schema;
  }

  public TestChanges insert(Object... row) {
    rows.add(row);
    return this;
  }

  public TestChanges upsert(Object... row) {
    removals.put(new ChangeCodec(schema).keyOf(row), EVERY_COPY);
    return insert(row);
  }

  public TestChanges remove(int copies, Object... key) {
    removals.put(new ChangeCodec(schema).key(key), copies);
    return this;
  }

  public TestChanges lookUp(Object... key) {
    lookups.add(new ChangeCodec(schema).key(key));
    return this;
  }

  /** The old rows that the lookups gave. */
  public List<Object[]> found() {
    return found;
  }

  @Override
  public TableSchema schema() {
    return schema;
  }

  @Override
  public Map<RowKey, Integer> removals() {
    return removals;
  }

  @Override
  public void preview(Consumer<Object[]> newRow) {
    rows.forEach(newRow);
  }

  @Override
  public boolean standsAlone() {
    return lookups.isEmpty();
  }

  @Override
  public void forEachRow(OldRows oldRows, Consumer<Object[]> newRow) {
    oldRows.read(
        lookups,
        (key, row) -> {
          assertThat(new ChangeCodec(schema).keyOf(row)).isEqualTo(key);
          found.add(row);
        });
    rows.forEach(newRow);
  }
}
