package io.lakeferry.sink.lake;

import static io.lakeferry.sink.lake.TestRows.block;
import static io.lakeferry.sink.lake.TestRows.cells;
import static io.lakeferry.sink.lake.TestRows.optional;
import static io.lakeferry.sink.lake.TestRows.required;
import static io.lakeferry.sink.lake.TestRows.row;
import static io.lakeferry.sink.lake.TestRows.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

/** Applies seeded random edits to a lake table and to a list of rows, and compares the two. */
public final class RandomEdits {
  private final LakeFixture lake;
  private final long seed;
  private final Random random;
  private final boolean keyless;
  private final List<Map<String, String>> settings;
  private int starts;
  private LakeTable table;
  private List<List<Object>> rows = new ArrayList<>();
  private boolean wide;

  RandomEdits(LakeFixture lake, long seed) {
    this(lake, seed, List.of(Map.of()));
  }

  /** Each restart takes the next of the settings. */
  public RandomEdits(LakeFixture lake, long seed, List<Map<String, String>> settings) {
    this.settings = settings;
    this.lake = lake;
    this.seed = seed;
    this.random = new Random(seed);
    this.keyless = seed % 2 == 0;
  }

  public void run(int edits) {
    for (int i = 0; i < edits; i++) {
      if (i == 0 || random.nextInt(8) == 0) {
        Map<String, String> next = new HashMap<>(settings.get(starts++ % settings.size()));
        next.put("loader.file.size", "12");
        table = lake.table(next);
      }
      edit(i == 0);
      assertThat(lake.rows().stream().map(RandomEdits::normal).toList())
          .as("seed %d, edit %d", seed, i)
          .containsExactlyInAnyOrderElementsOf(rows);
    }
  }

  private void edit(boolean first) {
    List<List<Object>> before = new ArrayList<>(rows);
    boolean wasWide = wide;
    boolean load = first || random.nextInt(10) == 0;
    wide &= !load;
    try (TableEdit edit = load ? table.replace(schema()) : table.change()) {
      if (load) {
        rows = new ArrayList<>(Stream.generate(this::randomRow).limit(random.nextInt(40)).toList());
        LakeFixture.append(edit, block(schema(), rows.stream().map(this::typed).toList()));
      }
      for (int steps = random.nextInt(4); steps > 0; steps--) {
        wide |= random.nextInt(12) == 0;
        if (random.nextInt(20) == 0) {
          edit.truncate();
          rows.clear();
        }
        merge(edit);
      }
      if (first || random.nextInt(8) > 0) {
        lake.commit(table, edit);
      } else {
        rows = before;
        wide = wasWide;
      }
    }
  }

  private void merge(TableEdit edit) {
    TestChanges changes = new TestChanges(schema());
    List<List<Object>> old = List.copyOf(rows);
    Set<List<Object>> keys = new HashSet<>();
    for (int i = random.nextInt(12); i > 0; i--) {
      List<Object> row = randomRow();
      if (keys.add(key(row))) {
        // Which of several different rows with one key goes is not defined.
        int copies = keyless && random.nextBoolean() ? random.nextInt(3) : NetChanges.EVERY_COPY;
        Object[] key = Arrays.copyOf(typed(row), key(row).size());
        changes.remove(copies, key).lookUp(key);
        old.stream().filter(r -> key(r).equals(key(row))).limit(copies).forEach(rows::remove);
      }
    }
    for (int i = random.nextInt(8); i > 0; i--) {
      List<Object> row = randomRow();
      rows.add(row);
      changes.insert(typed(row));
    }
    edit.merge(changes);
    List<List<Object>> found = changes.found().stream().map(r -> normal(row(r))).toList();
    keys.retainAll(old.stream().map(this::key).toList());
    assertThat(found).as("seed %d", seed).allMatch(old::contains);
    assertThat(found.stream().map(this::key).toList())
        .as("seed %d", seed)
        .containsExactlyInAnyOrderElementsOf(keys);
  }

  private TableSchema schema() {
    List<Column> columns = new ArrayList<>();
    columns.add(required("id", wide ? LakeType.LONG : LakeType.INT));
    columns.add(optional("name", LakeType.STRING));
    if (wide) {
      columns.add(optional("extra", LakeType.BOOLEAN));
    }
    return new TableSchema(columns, keyless ? List.of() : List.of("id"));
  }

  private List<Object> randomRow() {
    return row(
        (long) random.nextInt(keyless ? 6 : 25) - 3,
        random.nextInt(3) == 0 ? null : "a name of some length " + random.nextInt(2),
        wide && random.nextBoolean() ? true : null);
  }

  private List<Object> key(List<Object> row) {
    return row.subList(0, keyless ? schema().columns().size() : 1);
  }

  private Object[] typed(List<Object> row) {
    return wide ? row.toArray() : cells(((Long) row.get(0)).intValue(), row.get(1));
  }

  private static List<Object> normal(List<Object> row) {
    return row(((Number) row.get(0)).longValue(), row.get(1), row.size() > 2 ? row.get(2) : null);
  }
}
