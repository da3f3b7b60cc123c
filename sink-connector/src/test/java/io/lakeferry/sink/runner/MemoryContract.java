package io.lakeferry.sink.runner;

import static io.lakeferry.sink.lake.TestRows.PEOPLE;
import static io.lakeferry.sink.lake.TestRows.cells;
import static io.lakeferry.sink.lake.TestRows.people;
import static io.lakeferry.sink.lake.TestRows.row;
import static io.lakeferry.sink.lake.TestRows.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakeferry.common.model.Change;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.LogPosition;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.model.Unchanged;
import io.lakeferry.common.page.CellCutter;
import io.lakeferry.common.page.Lineage;
import io.lakeferry.common.page.LoadInfo;
import io.lakeferry.common.page.Message;
import io.lakeferry.common.page.Payload;
import io.lakeferry.common.page.SyncMode;
import io.lakeferry.common.page.UnitPart;
import io.lakeferry.common.row.ChangeCodec;
import io.lakeferry.sink.lake.LakeFixture;
import io.lakeferry.sink.lake.TestRows;
import io.lakeferry.sink.work.MemoryBudget;
import io.lakeferry.sink.write.WriterPool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a sink with little memory makes of pages, in a real lake of three partitions. */
public abstract class MemoryContract {
  private static final TableId TABLE = new TableId("public", "t");
  private static final Lineage LINEAGE = new Lineage(1, 2, 2);
  private static final int PARTITIONS = 3;
  private static final long HEAP = 8 << 20;

  /** About ten rows. */
  private static final long ROUND_BYTES = 3000;

  private Path folder;
  private LakeFixture fixture;
  private TestSink sink;
  private long position = 10;

  protected abstract LakeFixture openFixture(Path folder);

  @BeforeEach
  void open(@TempDir Path own) {
    folder = own;
    fixture = openFixture(folder);
    Map<String, String> lake = Map.of("partition.by", "bucket(3, id)", "compaction.mode", "off");
    sink = new TestSink(folder.resolve("spool"), () -> fixture.lake(lake));
    start(HEAP);
  }

  @AfterEach
  void close() {
    sink.close();
    fixture.close();
  }

  @Test
  void manyRoundsThatBuildOnEachOtherWriteEachPartitionOnce() {
    load(PEOPLE, people(0, 100));
    List<Change> changes = new ArrayList<>();
    List<List<Object>> expected = new ArrayList<>(rows(people(90, 100)));
    for (long id = 0; id < 90; id++) {
      changes.add(new Change.Update(null, cells(id, "new " + id), null));
    }
    for (long id = 0; id < 90; id += 3) {
      // The value that the first of these leaves out is only in the rows of an earlier round.
      changes.add(new Change.Update(cells(id), cells(id + 1000, Unchanged.VALUE), null));
      changes.add(new Change.Delete(cells(id + 1)));
      expected.addAll(List.of(row(id + 1000, "new " + id), row(id + 2, "new " + (id + 2))));
    }

    assertThat(filesAddedBy(PEOPLE, changes)).isBetween(PARTITIONS, 2 * PARTITIONS);
    assertThat(fixture.rows()).containsExactlyInAnyOrderElementsOf(expected);
  }

  @Test
  void aKeylessRowGoesOnceWhetherItIsStoredOrStillPending() {
    TableSchema keyless = new TableSchema(PEOPLE.columns(), List.of());
    load(keyless, people(0, 40));
    List<Change> changes = new ArrayList<>();
    people(0, 40).forEach(row -> changes.add(new Change.Insert(row)));
    people(0, 40).forEach(row -> changes.add(new Change.Delete(row)));
    people(0, 10).forEach(row -> changes.add(new Change.Delete(row)));

    assertThat(filesAddedBy(keyless, changes)).isLessThanOrEqualTo(2 * PARTITIONS);
    assertThat(fixture.rows()).containsExactlyInAnyOrderElementsOf(rows(people(10, 40)));
  }

  @Test
  void aRowTooLargeForTheHeapStopsItsTableUntilTheHeapIsLarger() {
    load(PEOPLE, people(0, 1));
    Object[] large = cells(1L, "large ".repeat(250_000));

    assertThatThrownBy(() -> commit(PEOPLE, List.of(new Change.Insert(large))))
        .hasMessageContainingAll("public.t", "a heap of 16 MB", "Nothing is lost");
    assertThat(fixture.versions()).isOne();

    start(16 << 20);
    sink.catchUp();
    assertThat(fixture.rows().contains(row(large))).isTrue();
  }

  @Test
  void aLoadedListCountsByItsElementsIfThoseAreSmall() {
    Column list = new Column("flags", LakeType.listOf(LakeType.LONG), true);
    TableSchema schema = new TableSchema(List.of(PEOPLE.columns().get(0), list), PEOPLE.key());
    List<Object[]> rows = List.<Object[]>of(cells(1L, Collections.nCopies(700_000, null)));
    List<Payload> payloads = new ArrayList<>();
    payloads.add(TestRows.cut(schema, rows, payloads::add));
    List<Message> pages = new ArrayList<>(List.of(begin(schema)));
    for (int i = 0; i < payloads.size(); i++) {
      UnitPart part = new UnitPart(1, i, i == payloads.size() - 1);
      pages.add(
          new Message.ChunkRows(LINEAGE.load(), 0, 1, part, payloads.get(i), 1, LogPosition.ZERO));
    }
    pages.add(new Message.LoadEnd(LINEAGE, LogPosition.of(position), LogPosition.ZERO, 1));

    assertThatThrownBy(
            () -> {
              sink.send(TABLE, pages);
              sink.catchUp();
            })
        .hasMessageContainingAll("public.t", "a heap of 30 MB", "Nothing is lost");

    start(30 << 20);
    sink.catchUp();
    assertThat(fixture.versions()).isOne();
  }

  @Test
  void aWipedWorkDirHealsWithoutARestart() throws IOException {
    load(PEOPLE, people(0, 3));
    commit(PEOPLE, List.of(new Change.Delete(cells(0L))));
    assertThat(LakeFixture.indexFilesUnder(fixture.workFolder())).isNotEmpty();
    wipe(fixture.workFolder());
    wipe(folder.resolve("spool"));

    commit(PEOPLE, List.of(new Change.Update(null, cells(1L, "x".repeat(300)), null)));
    sink.catchUp();

    assertThat(fixture.rows()).containsExactlyInAnyOrder(row(1L, "x".repeat(300)), row(2L, "p2"));
  }

  private static void wipe(Path root) throws IOException {
    try (Stream<Path> all = Files.walk(root)) {
      for (Path path : all.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    }
  }

  private void start(long heap) {
    sink.start(
        TestSink.settings(Map.of()),
        new WriterPool(Runnable::run, new Semaphore(1), ROUND_BYTES, new MemoryBudget(heap), heap));
  }

  private Message.LoadBegin begin(TableSchema schema) {
    LoadInfo purpose = new LoadInfo(SyncMode.CDC, 2, 0, null);
    return new Message.LoadBegin(
        LINEAGE, LogPosition.of(position), LogPosition.ZERO, schema, purpose);
  }

  private void load(TableSchema schema, List<Object[]> rows) {
    sink.send(TABLE, TestPages.load(begin(schema), rows, position));
    sink.catchUp();
  }

  private int filesAddedBy(TableSchema schema, List<Change> changes) {
    List<Path> before = fixture.storedFiles();
    commit(schema, changes);
    assertThat(fixture.versions()).isEqualTo(2);
    return (int) fixture.storedFiles().stream().filter(file -> !before.contains(file)).count();
  }

  /** Sends them as one transaction, in as many pages as it takes. */
  private void commit(TableSchema schema, List<Change> changes) {
    List<Payload> payloads = new ArrayList<>();
    CellCutter cutter = new CellCutter(TABLE, schema, Integer.MAX_VALUE, payloads::add);
    for (Change change : changes) {
      new ChangeCodec(schema).write(change, cutter.cells());
      cutter.endChange();
    }
    payloads.add(cutter.take());
    long prev = position++;
    List<Message> pages = new ArrayList<>();
    for (Payload payload : payloads) {
      boolean last = pages.size() == payloads.size() - 1;
      pages.add(
          new Message.Changes(
              LINEAGE,
              LogPosition.of(prev),
              new UnitPart(position, pages.size(), last),
              payload,
              last
                  ? List.of(new Message.Transaction(LogPosition.of(position), changes.size(), 1))
                  : List.of()));
    }
    sink.send(TABLE, pages);
    sink.catchUp();
  }
}
