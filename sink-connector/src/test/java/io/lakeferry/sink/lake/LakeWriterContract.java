package io.lakeferry.sink.lake;

import static io.lakeferry.sink.lake.TestRows.PEOPLE;
import static io.lakeferry.sink.lake.TestRows.block;
import static io.lakeferry.sink.lake.TestRows.cells;
import static io.lakeferry.sink.lake.TestRows.keyed;
import static io.lakeferry.sink.lake.TestRows.optional;
import static io.lakeferry.sink.lake.TestRows.people;
import static io.lakeferry.sink.lake.TestRows.progress;
import static io.lakeferry.sink.lake.TestRows.required;
import static io.lakeferry.sink.lake.TestRows.row;
import static io.lakeferry.sink.lake.TestRows.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakeferry.common.TableException;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.MalformedDataException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What every lake format promises. A format's test extends this and supplies the fixture. */
public abstract class LakeWriterContract<F extends LakeFixture> {
  protected F lake;
  protected LakeTable table;

  protected abstract F openFixture(Path folder);

  /** The latest that the file format can hold. */
  protected long lastInstantBeforeTheEpoch() {
    return -1;
  }

  @BeforeEach
  void open(@TempDir Path folder) {
    lake = openFixture(folder);
    table = lake.table();
  }

  @AfterEach
  void close() {
    lake.close();
  }

  @Test
  void loadShowsInOneVersionAndNotBefore() {
    try (TableEdit edit = table.replace(PEOPLE)) {
      LongStream.range(0, 4)
          .parallel()
          .forEach(i -> LakeFixture.append(edit, block(PEOPLE, people(i * 10, i * 10 + 10))));
      edit.merge(new TestChanges(PEOPLE).remove(1, 39L));
      assertThat(lake.versions()).isZero();
      edit.commit(new TableState.Vacant(), progress(5));
    }
    assertThat(lake.versions()).isOne();
    assertThat(lake.rows()).containsExactlyInAnyOrderElementsOf(rows(people(0, 39)));
    assertThat(lake.table().read()).isEqualTo(new TableState.Mirrored(progress(5)));
  }

  @Test
  void rowGroupsThatAreCopiedHaveTheirValuesAmongRowsThatAreNot() {
    TableSchema schema =
        keyed(
            required("id", LakeType.LONG),
            optional("kind", LakeType.STRING),
            optional("price", LakeType.decimal(9, 2)),
            optional("ratio", LakeType.DOUBLE),
            optional("tags", LakeType.listOf(LakeType.INT)));
    List<Object[]> rows =
        LongStream.range(0, 100_010)
            .mapToObj(
                id ->
                    cells(
                        id,
                        id % 7 == 0 ? null : "k" + id % 5,
                        BigDecimal.valueOf(id % 999 - 500, 2),
                        id == 77 ? Double.NaN : id % 4 - 1.5,
                        id % 3 == 0 ? null : Collections.nCopies((int) id % 4, 9)))
            .toList();
    try (TableEdit edit = table.replace(schema)) {
      try (Appender appender = edit.appender()) {
        appender.append(block(schema, rows.subList(0, 5)));
        TestRows.forEachPage(schema, rows.subList(5, 100_005), appender);
        appender.append(block(schema, rows.subList(100_005, 100_010)));
      }
      lake.commit(table, edit);
    }
    lake.merge(table, new TestChanges(schema).remove(1, 100_009L).remove(1, 50_000L));

    Set<List<Object>> expected = new HashSet<>(rows(rows));
    List.of(50_000, 100_009).forEach(id -> expected.remove(row(rows.get(id))));
    List<List<Object>> found = lake.rows();
    assertThat(found).hasSize(100_008);
    assertThat(expected.equals(new HashSet<>(found))).isTrue();
  }

  @Test
  void preparedEditShowsOnlyOnceCommittedAndLeavesNothingIfAbandoned() {
    lake.load(table, PEOPLE, people(0, 2));
    List<Path> before = lake.storedFiles();
    try (TableEdit edit = table.change()) {
      edit.merge(new TestChanges(PEOPLE).upsert(0L, "lost"));
      PreparedCommit unused = edit.prepare(progress(8));
    }
    assertThat(lake.storedFiles()).isEqualTo(before);
    try (TableEdit edit = table.change()) {
      edit.merge(new TestChanges(PEOPLE).upsert(1L, "Ada"));
      PreparedCommit prepared = edit.prepare(progress(9));
      assertThat(lake.versions()).isOne();
      prepared.commit(table.read());
    }
    assertThat(lake.rows()).containsExactlyInAnyOrder(row(0L, "p0"), row(1L, "Ada"));
    assertThat(table.read()).isEqualTo(new TableState.Mirrored(progress(9)));
  }

  @Test
  void emptyLoadMakesAVersionAndReloadReplacesRowsAndSchema() {
    lake.load(table, PEOPLE, List.of());
    assertThat(lake.versions()).isOne();
    lake.merge(table, new TestChanges(PEOPLE).insert(1L, "Ada"));
    TableSchema other = keyed(required("name", LakeType.INT), required("id", LakeType.STRING));
    lake.load(table, other, List.<Object[]>of(cells(7, "x")));
    assertThat(lake.versions()).isEqualTo(3);
    assertThat(lake.columns()).isEqualTo(other.columns());
    assertThat(lake.rows()).containsExactly(row(7, "x"));
  }

  /** Each value is loaded, read back as an old row, written as a change and used as a key. */
  @Test
  void everyTypeKeepsItsValues() {
    Map<LakeType, List<Object>> samples = new LinkedHashMap<>();
    samples.put(LakeType.BOOLEAN, List.of(true, false));
    samples.put(LakeType.INT, List.of(Integer.MIN_VALUE, Integer.MAX_VALUE));
    samples.put(LakeType.LONG, List.of(Long.MIN_VALUE, Long.MAX_VALUE));
    samples.put(LakeType.FLOAT, List.of(Float.NaN, -0f));
    samples.put(LakeType.DOUBLE, List.of(Double.NEGATIVE_INFINITY, Double.NaN));
    samples.put(LakeType.STRING, List.of("", "é😀".repeat(200)));
    samples.put(LakeType.BINARY, List.of(new byte[0], new byte[] {-1, 0}));
    samples.put(LakeType.DATE, List.of(-719_162, 2_932_896));
    samples.put(LakeType.TIME, List.of(0L, 86_399_999_999L));
    samples.put(LakeType.TIMESTAMP, List.of(-62_135_596_800_000_000L, 253_402_300_799_999_999L));
    samples.put(
        LakeType.TIMESTAMPTZ, List.of(lastInstantBeforeTheEpoch(), 253_402_300_799_999_999L));
    for (int digits : new int[] {9, 18, 19, 38}) {
      BigDecimal most = new BigDecimal("9".repeat(digits - 2) + ".99");
      samples.put(LakeType.decimal(digits, 2), List.of(most, new BigDecimal("-0.01")));
    }
    List<Column> columns = new ArrayList<>();
    List<List<Object>> rows = Stream.<List<Object>>generate(ArrayList::new).limit(3).toList();
    samples.forEach(
        (type, values) -> {
          columns.add(optional("plain" + columns.size(), type));
          columns.add(optional("list" + columns.size(), LakeType.listOf(type)));
          Collections.addAll(rows.get(0), values.get(0), List.of());
          Collections.addAll(
              rows.get(1), values.get(1), Arrays.asList(values.get(0), null, values.get(1)));
          Collections.addAll(rows.get(2), null, null);
        });
    TableSchema schema = new TableSchema(columns, List.of());
    List<Object[]> cells = rows.stream().map(List::toArray).toList();
    lake.load(table, schema, cells);
    assertThat(lake.columns()).isEqualTo(columns);
    assertThat(lake.rows()).containsExactlyInAnyOrderElementsOf(rows(cells));
    for (Object[] row : cells) {
      TestChanges again = new TestChanges(schema).lookUp(row).remove(1, row).insert(row);
      lake.merge(table, again);
      assertThat(rows(again.found())).containsExactly(row(row));
    }
    assertThat(lake.rows()).containsExactlyInAnyOrderElementsOf(rows(cells));
  }

  @Test
  void oldRowsComeFromAnyPageAndLargeValuesSurvive() {
    TableSchema schema =
        keyed(
            required("id", LakeType.LONG),
            optional("text", LakeType.STRING),
            optional("tags", LakeType.listOf(LakeType.STRING)));
    List<Object[]> rows = new ArrayList<>();
    for (long id = 0; id < 45_000; id++) {
      String text = id == 25_000 ? "large ".repeat(800_000) : "t" + id % 5;
      rows.add(cells(id, text, id % 3 == 0 ? null : List.of("t" + id % 5, "n" + id)));
    }
    lake.load(table, schema, rows);
    TestChanges changes = new TestChanges(schema);
    List<Integer> ids = List.of(1, 19_999, 24_999, 25_000, 25_001, 44_999);
    ids.forEach(id -> changes.lookUp((long) id));
    lake.merge(table, changes);
    assertThat(rows(changes.found()).equals(rows(ids.stream().map(rows::get).toList()))).isTrue();
    assertThat(new HashSet<>(lake.rows()).equals(new HashSet<>(rows(rows)))).isTrue();
  }

  @Test
  void keysStillMatchAfterWideningAndWithoutADroppedColumn() {
    Column gone = required("gone", LakeType.INT);
    TableSchema narrow =
        new TableSchema(
            List.of(required("f", LakeType.FLOAT), required("d", LakeType.decimal(4, 1)), gone),
            List.of());
    TableSchema wide =
        new TableSchema(
            List.of(required("f", LakeType.DOUBLE), required("d", LakeType.decimal(30, 1))),
            List.of());
    BigDecimal d = new BigDecimal("-1.5");
    lake.load(table, narrow, List.of(cells(0.1f, d, 1), cells(0.2f, d, 2), cells(0.3f, d, 3)));
    lake.merge(table, new TestChanges(narrow).remove(1, 0.3f, d, 3));
    lake.merge(table, new TestChanges(wide).remove(1, (double) 0.1f, d).insert(0.1, d));
    assertThat(lake.rows()).containsExactlyInAnyOrder(row((double) 0.2f, d, 2), row(0.1, d, null));
  }

  @Test
  void schemaChangeAloneCommitsAndAnImpossibleOneIsRefused() {
    lake.load(table, PEOPLE, people(1, 2));
    try (TableEdit edit = table.change()) {
      edit.evolve(keyed(required("id", LakeType.INT), required("age", LakeType.INT)));
      lake.commit(table, edit);
    }
    assertThat(lake.columns())
        .containsExactly(
            required("id", LakeType.LONG),
            optional("name", LakeType.STRING),
            optional("age", LakeType.INT));
    assertThat(lake.rows()).containsExactly(row(1L, "p1", null));
    try (TableEdit edit = table.change()) {
      assertThatThrownBy(() -> edit.evolve(keyed(required("id", LakeType.STRING))))
          .isInstanceOf(TableException.class)
          .hasMessageContainingAll("public.t", "full.refresh");
      assertThatThrownBy(() -> edit.evolve(keyed(optional("name", LakeType.STRING))))
          .isInstanceOf(TableException.class);
    }
  }

  static Stream<Object[]> misfits() {
    return Stream.of(
        cells(LakeType.INT, null),
        cells(LakeType.TIME, 86_400_000_000L),
        cells(LakeType.decimal(3, 0), BigDecimal.TEN.pow(3)),
        cells(LakeType.decimal(18, 0), BigDecimal.TEN.pow(30)),
        cells(LakeType.decimal(20, 0), BigDecimal.TEN.pow(20).negate()));
  }

  @ParameterizedTest
  @MethodSource("misfits")
  void valueThatDoesNotFitIsRefused(LakeType type, Object value) {
    TableSchema schema = keyed(required("id", LakeType.INT), required("amount", type));
    assertThatThrownBy(() -> lake.load(table, schema, List.<Object[]>of(cells(1, value))))
        .isInstanceOf(TableException.class)
        .hasMessageContainingAll("public.t", "amount");
    assertThat(lake.storedFiles()).isEmpty();
  }

  @Test
  void malformedRowsCannotBeCommitted() {
    TableSchema other = keyed(required("id", LakeType.LONG));
    try (TableEdit edit = table.replace(PEOPLE)) {
      try (Appender appender = edit.appender()) {
        appender.append(block(PEOPLE, people(0, 3)));
        assertThatThrownBy(() -> appender.append(block(other, List.<Object[]>of(cells(3L)))))
            .isInstanceOf(MalformedDataException.class);
      }
      assertThatThrownBy(() -> lake.commit(table, edit)).isInstanceOf(IllegalStateException.class);
    }
    assertThat(lake.versions()).isZero();
  }

  @Test
  void zombieCommitsNothingAndLeavesNoFiles() {
    LakeTable zombie = lake.table();
    TableEdit firstLoad = zombie.replace(PEOPLE);
    lake.load(table, PEOPLE, people(0, 2));
    assertFenced(firstLoad, new TableState.Vacant());
    TableState old = zombie.read();
    TableEdit change = zombie.change();
    TableEdit reload = zombie.replace(PEOPLE);
    lake.merge(table, new TestChanges(PEOPLE).insert(2L, "p2"));
    assertFenced(change, old);
    assertFenced(reload, old);
    assertFenced(zombie.change(), old);
    assertThat(lake.rows()).containsExactlyInAnyOrderElementsOf(rows(people(0, 3)));
  }

  private void assertFenced(TableEdit edit, TableState expected) {
    List<Path> before = lake.storedFiles();
    try (edit) {
      edit.merge(new TestChanges(PEOPLE).insert(9L, "zombie"));
      assertThatThrownBy(() -> edit.commit(expected, progress(99)))
          .isInstanceOf(ConflictException.class);
    }
    assertThat(lake.storedFiles()).isEqualTo(before);
  }

  @Test
  void reloadRunsBesideChangesThatAddAColumn() {
    lake.load(table, PEOPLE, people(0, 2));
    TableSchema reloaded = keyed(required("id", LakeType.LONG), optional("a", LakeType.INT));
    try (TableEdit reload = table.replace(reloaded)) {
      LakeFixture.append(reload, block(reloaded, List.of(cells(5L, 50), cells(6L, 60))));
      TableSchema changed = keyed(required("id", LakeType.LONG), optional("b", LakeType.STRING));
      lake.merge(table, new TestChanges(changed).upsert(1L, "b"));
      lake.commit(table, reload);
    }
    lake.merge(table, new TestChanges(reloaded).remove(1, 5L));
    assertThat(lake.rows()).containsExactly(row(6L, 60));
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4})
  void randomEditsAgreeWithAModel(long seed) {
    new RandomEdits(lake, seed).run(15);
  }
}
