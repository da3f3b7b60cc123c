package io.lakeferry.sink.iceberg;

import static io.lakeferry.sink.lake.TestRows.keyed;
import static io.lakeferry.sink.lake.TestRows.optional;
import static io.lakeferry.sink.lake.TestRows.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.sink.lake.LakeTable;
import io.lakeferry.sink.lake.NetChanges;
import io.lakeferry.sink.lake.TableState;
import io.lakeferry.sink.lake.TestChanges;
import io.lakeferry.sink.lake.TestRows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.random.RandomGenerator;

/**
 * Drives a table as the sink does, with upkeep after each commit, and knows what it should hold.
 */
final class TendedTable {
  static final TableSchema SCHEMA =
      keyed(
          required("id", LakeType.LONG),
          optional("region", LakeType.STRING),
          optional("name", LakeType.STRING));

  private final IcebergFixture lake;
  private final Map<Long, Object[]> rows = new TreeMap<>();
  private final RandomGenerator random = new Random(1);
  private final Map<String, String> settings = new HashMap<>();
  private LakeTable table;
  private long nextId;

  TendedTable(IcebergFixture lake, String... settings) {
    this.lake = lake;
    restart(settings);
  }

  /**
   * Carries on with a new writer and these changed settings. The old one is returned, still open.
   */
  LakeTable restart(String... changed) {
    for (String setting : changed) {
      String[] parts = setting.split("=", 2);
      settings.put(parts[0], parts[1]);
    }
    LakeTable old = table;
    table = lake.table(settings);
    return old;
  }

  LakeTable writer() {
    return table;
  }

  TendedTable load(int count) {
    rows.clear();
    for (nextId = 0; nextId < count; nextId++) {
      rows.put(nextId, randomRow(nextId));
    }
    lake.load(table, SCHEMA, List.copyOf(rows.values()));
    tend();
    return this;
  }

  Object[] randomRow(long id) {
    return new Object[] {id, "r" + random.nextInt(3), "%08x".formatted(random.nextInt())};
  }

  void upsert(Object[]... changed) {
    apply(List.of(changed), List.of());
  }

  void delete(long... ids) {
    apply(List.of(), Arrays.stream(ids).boxed().toList());
  }

  void insert(int count) {
    change(count, 0, 0);
  }

  /** One commit of new rows, and of updates and deletes of random old ones. */
  void change(int inserts, int updates, int deletes) {
    List<Long> ids = new ArrayList<>(rows.keySet());
    List<Object[]> upserts = new ArrayList<>();
    List<Long> gone = new ArrayList<>();
    for (int i = 0; i < updates + deletes; i++) {
      long id = ids.remove(random.nextInt(ids.size()));
      if (i < updates) {
        upserts.add(randomRow(id));
      } else {
        gone.add(id);
      }
    }
    for (int i = 0; i < inserts; i++) {
      upserts.add(randomRow(nextId++));
    }
    apply(upserts, gone);
  }

  private void apply(List<Object[]> upserts, List<Long> deletes) {
    TestChanges changes = new TestChanges(SCHEMA);
    for (Object[] row : upserts) {
      changes.upsert(row);
      rows.put((Long) row[0], row);
    }
    for (long id : deletes) {
      changes.remove(NetChanges.EVERY_COPY, id);
      rows.remove(id);
    }
    lake.merge(table, changes);
    tend();
  }

  /** For rows that someone else has deleted. */
  void keepOnly(Collection<Object> ids) {
    rows.keySet().retainAll(ids);
  }

  void tend() {
    TableState before = table.read();
    table.upkeep(before);
    assertThat(table.read()).isEqualTo(before);
  }

  void assertRows() {
    assertThat(lake.rows().stream().sorted(Comparator.comparing(row -> (Long) row.get(0))))
        .containsExactlyElementsOf(TestRows.rows(List.copyOf(rows.values())));
  }
}
