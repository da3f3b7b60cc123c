package io.lakeferry.sink.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.sink.lake.LakeFixture;
import io.lakeferry.sink.lake.LakeTable;
import io.lakeferry.sink.lake.TableState;
import io.lakeferry.sink.lake.TestChanges;
import io.lakeferry.sink.lake.TestRows;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CompactionTest {
  @TempDir private Path folder;
  private IcebergFixture lake;
  private HeldExecutor background;

  private TendedTable open(int formatVersion, String... settings) {
    lake = new IcebergFixture(folder, formatVersion);
    background = lake.holdCompactions();
    return new TendedTable(lake, settings);
  }

  @AfterEach
  void close() {
    lake.close();
  }

  /** A table of five small files, with a rewrite of the first four waiting to run. */
  private TendedTable withRewritePending(int formatVersion) {
    TendedTable table = open(formatVersion, "compaction.delta.commits=5").load(10);
    for (int i = 0; i < 4; i++) {
      table.insert(3);
    }
    return table;
  }

  private void settle(TendedTable table) {
    lake.pass(Duration.ofMinutes(5));
    do {
      table.tend();
    } while (background.runAll());
  }

  private long compactions() {
    return StreamSupport.stream(lake.iceberg().snapshots().spliterator(), false)
        .filter(
            s -> s.operation().equals("replace") && s.summary().containsKey("deleted-data-files"))
        .count();
  }

  @ParameterizedTest
  @CsvSource({"inline, 1, 1", "async, 6, 2", "off, 6, 6"})
  void smallFilesAreMergedAfterSoManyCommits(String mode, int filesAtOnce, int filesLater) {
    TendedTable table = open(2, "compaction.mode=" + mode, "compaction.delta.commits=6").load(3);
    for (int i = 0; i < 4; i++) {
      table.insert(1);
    }
    assertThat(background.runAll()).isFalse();
    assertThat(lake.tasks()).hasSize(5);

    table.insert(1);
    assertThat(lake.tasks()).hasSize(filesAtOnce);
    background.runAll();
    table.tend();
    assertThat(lake.tasks()).hasSize(filesLater);
    assertThat(lake.iceberg().currentSnapshot().allManifests(lake.iceberg().io()).size() < 6)
        .isEqualTo(!mode.equals("off"));
    table.assertRows();
  }

  @ParameterizedTest
  @CsvSource({"2, '', ''", "3, '', name", "2, region, name", "3, region, ''"})
  void itGetsAheadOfSteadyUpdatesAndLosesNoDelete(
      int formatVersion, String partitionBy, String clusterBy) {
    TendedTable table =
        open(
                formatVersion,
                "partition.by=" + partitionBy,
                "cluster.by=" + clusterBy,
                "loader.file.size=40",
                "compaction.delta.commits=3",
                "retention.ms=0",
                "retention.commits=1")
            .load(150);
    for (int commit = 1; commit <= 24; commit++) {
      table.change(3, 8, 3);
      if (commit % 3 == 1) {
        background.runAll();
      } else if (commit % 3 == 2) {
        table.assertRows();
      }
    }
    assertThat(lake.tasks()).hasSizeLessThan(partitionBy.isEmpty() ? 15 : 30);
    settle(table);
    table.assertRows();
    assertThat(lake.tasks()).hasSizeLessThan(12);
    assertThat(new TableFiles(lake).unreferenced()).isEmpty();
    assertThat(LakeFixture.filesUnder(lake.workFolder()))
        .noneMatch(file -> file.toString().contains("order-"));
  }

  @Test
  void aRewriteThatLosesAWholeFileIsDoneAgainBetweenCommits() {
    TendedTable table = withRewritePending(2);
    background.runAll();
    table.delete(10, 11, 12, 0);
    assertThat(lake.tasks()).hasSize(2);
    assertThat(new TableFiles(lake).unreferenced()).isEmpty();
    table.assertRows();
  }

  @ParameterizedTest
  @CsvSource({"2, orc", "3, avro", "3, parquet"})
  void aRewriteOutlivesANewColumnAndAWiderPartitionColumn(int formatVersion, String format) {
    LakeTable table =
        open(
                formatVersion,
                "partition.by=n",
                "loader.file.format=" + format,
                "compaction.delta.commits=3")
            .writer();
    Column id = TestRows.required("id", LakeType.LONG);
    TableSchema narrow = TestRows.keyed(id, TestRows.optional("n", LakeType.INT));
    TableSchema wide =
        TestRows.keyed(
            id, TestRows.optional("n", LakeType.LONG), TestRows.optional("more", LakeType.STRING));
    lake.load(table, narrow, List.of(TestRows.cells(0L, 7), TestRows.cells(1L, 7)));
    lake.merge(table, new TestChanges(narrow).insert(2L, 7));
    lake.merge(table, new TestChanges(narrow).insert(3L, 8));
    table.upkeep(table.read());
    background.runAll();
    lake.merge(table, new TestChanges(wide).upsert(0L, 7L, "new"));

    table.upkeep(table.read());

    assertThat(compactions()).isOne();
    assertThat(lake.rows())
        .containsExactlyInAnyOrder(
            TestRows.row(0L, 7L, "new"),
            TestRows.row(1L, 7L, null),
            TestRows.row(2L, 7L, null),
            TestRows.row(3L, 8L, null));
  }

  @Test
  void aRewriteThatFailsLeavesNothingAndIsTriedAgain() throws IOException {
    TendedTable table = withRewritePending(2);
    Path source = lake.storedFiles().get(1);
    Path hidden = Files.move(source, folder.resolve("hidden"));
    background.runAll();
    Files.move(hidden, source);
    table.tend();
    assertThat(compactions()).isZero();
    assertThat(new TableFiles(lake).unreferenced()).isEmpty();

    settle(table);
    assertThat(lake.tasks()).hasSize(1);
    table.assertRows();
  }

  @Test
  void rowsKeepTheirLineageThroughSortingAndLateDeletes() throws IOException {
    TendedTable table = open(3, "cluster.by=name", "compaction.delta.commits=4").load(10);
    for (int i = 0; i < 3; i++) {
      table.change(2, 2, 0);
    }
    table.delete(3, 4);
    Map<Object, List<Object>> before = lineage();

    background.runAll();
    table.tend();

    assertThat(compactions()).isOne();
    assertThat(lineage()).hasSize(14).isEqualTo(before);
  }

  private Map<Object, List<Object>> lineage() throws IOException {
    Table table = lake.iceberg();
    Map<Object, List<Object>> byId = new HashMap<>();
    try (var rows =
        IcebergGenerics.read(table)
            .project(MetadataColumns.schemaWithRowLineage(table.schema()))
            .build()) {
      for (Record row : rows) {
        byId.put(
            row.getField("id"),
            List.of(row.getField("_row_id"), row.getField("_last_updated_sequence_number")));
      }
    }
    return byId;
  }

  @ParameterizedTest
  @CsvSource({"2, true", "3, false"})
  void anotherEngineCompactsBetweenTwoUpdatesOfOneKey(int formatVersion, boolean oursHasRun)
      throws IOException {
    TendedTable table = withRewritePending(formatVersion);
    table.upsert(TestRows.cells(1L, "r", "first"));
    if (oursHasRun) {
      background.runAll();
    }
    new OtherEngine(lake).compact();
    new OtherEngine(lake).expire();
    background.runAll();
    table.upsert(TestRows.cells(1L, "r", "second"));

    table.assertRows();
    assertThat(compactions()).isOne();
    settle(table);
    lake.pass(Duration.ofHours(1));
    table.tend();
    assertThat(new TableFiles(lake).unreferenced()).isEmpty();
    assertThat(lake.tasks()).hasSize(1);
    table.assertRows();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void anotherEnginesDeletesDuringARewriteStayDeleted(int formatVersion) throws IOException {
    TendedTable table = withRewritePending(formatVersion);
    background.runAll();
    new OtherEngine(lake).deleteFirstRowOfEachFile();
    table.keepOnly(lake.rows().stream().map(row -> row.get(0)).toList());
    table.tend();
    assertThat(compactions()).isOne();
    table.assertRows();
  }

  @Test
  void aReplacedTaskChangesNothing() {
    TendedTable table = withRewritePending(2);
    TableState known = table.writer().read();
    background.runAll();
    LakeTable zombie = table.restart("compaction.mode=off");
    table.delete(0);
    List<Path> before = new TableFiles(lake).all();
    assertThat(new TableFiles(lake).unreferenced()).isEmpty();

    lake.pass(Duration.ofDays(30));
    zombie.upkeep(known);
    zombie.close();

    assertThat(new TableFiles(lake).all()).isEqualTo(before);
    table.assertRows();
  }

  @Test
  void ofTwoTasksOnOneIdleTableOnlyOneRewriteCounts() {
    TendedTable table = withRewritePending(3);
    background.runAll();
    LakeTable zombie = table.restart();
    settle(table);
    zombie.upkeep(zombie.read());
    assertThat(compactions()).isOne();
    assertThat(new TableFiles(lake).unreferenced()).isEmpty();
    table.assertRows();
  }

  @Test
  void aReloadOrAStopDropsTheRewriteAndItsFiles() {
    TendedTable table = withRewritePending(2);
    background.runAll();
    table.load(4).assertRows();
    for (int i = 0; i < 4; i++) {
      table.insert(1);
    }
    assertThat(background.runAll()).isTrue();
    table.writer().close();
    assertThat(compactions()).isZero();
    assertThat(new TableFiles(lake).unreferenced()).isEmpty();
  }

  @Test
  void overRestALostAnswerOrALostRaceLosesNothing() {
    TendedTable table =
        open(2, "compaction.delta.commits=3", "retention.ms=0", "retention.commits=1");
    RestCatalogServer server = lake.serveRest();
    table.restart();
    table.load(10).insert(2);
    table.insert(2);
    background.runAll();
    server.onNextCommit(
        apply -> {
          lake.iceberg().newAppend().commit();
          return apply.get();
        });
    table.tend();
    assertThat(lake.tasks()).hasSize(3);

    background.runAll();
    server.onNextCommit(
        apply -> {
          Object unused = apply.get();
          throw new IllegalStateException("The answer is lost");
        });
    table.tend();
    assertThat(lake.tasks()).hasSize(2);
    table.delete(0);
    table.assertRows();
    assertThat(lake.iceberg().snapshots()).hasSize(1);
    assertThat(new TableFiles(lake).unreferenced()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"2, merge_on_read", "3, copy_on_write"})
  void anIdleTableMovesToAChangedPartitioningAndOrder(int formatVersion, String type) {
    TendedTable table = open(formatVersion, "table.type=" + type, "loader.file.size=20").load(120);
    table.delete(5);
    table.restart("partition.by=region", "cluster.by=name");
    settle(table);

    Table iceberg = lake.iceberg();
    assertThat(iceberg.spec().fields()).hasSize(1);
    assertThat(lake.tasks())
        .allSatisfy(
            task -> {
              assertThat(task.file().specId()).isEqualTo(iceberg.spec().specId());
              assertThat(task.file().sortOrderId())
                  .isEqualTo(iceberg.sortOrder().orderId())
                  .isPositive();
            });
    table.change(1, 5, 5);
    table.assertRows();
  }

  @Test
  void fullFilesThatOverlapAreSortedTogether() throws IOException {
    TendedTable table = open(2, "cluster.by=name", "loader.file.size=50").load(50);
    for (int i = 0; i < 15; i++) {
      table.insert(50);
    }
    assertThat(filesForOneName()).isEqualTo(16);
    settle(table);
    assertThat(filesForOneName()).isLessThan(5);
    table.assertRows();
  }

  private long filesForOneName() throws IOException {
    try (var tasks =
        lake.iceberg().newScan().filter(Expressions.equal("name", "80000000")).planFiles()) {
      return StreamSupport.stream(tasks.spliterator(), false).count();
    }
  }

  @Test
  void filesWhoseBoundsCannotTellThemApartAreLeftAlone() {
    TendedTable table =
        open(2, "cluster.by=name", "loader.file.size=2", "compaction.mode=inline").load(0);
    table.upsert(
        LongStream.range(0, 16)
            .mapToObj(id -> TestRows.cells(id, "r", "x".repeat(99) + id))
            .toArray(Object[][]::new));
    settle(table);
    assertThat(compactions()).isZero();
  }

  @Test
  void theKeysOfFilesThatACompactionLeavesAloneAreNotReadAgain() throws IOException {
    TendedTable table =
        open(2, "compaction.mode=inline", "compaction.delta.commits=4", "loader.file.size=50")
            .load(50);
    Path large = lake.storedFiles().get(0);
    table.delete(0);
    Path hidden = Files.move(large, folder.resolve("hidden"));
    table.insert(1);
    table.insert(1);
    assertThat(compactions()).isOne();
    table.delete(1, 50);
    Files.move(hidden, large);
    table.assertRows();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void noBatchHasToReadTheKeysOfACompactedFile(int formatVersion) throws IOException {
    TendedTable table = open(formatVersion, "compaction.delta.commits=3").load(10);
    table.delete(0);
    table.insert(3);
    table.insert(3);
    List<Path> before = lake.storedFiles();
    assertThat(background.runAll()).isTrue();
    Path copy =
        lake.storedFiles().stream().filter(file -> !before.contains(file)).findAny().orElseThrow();
    table.delete(2);
    assertThat(compactions()).isOne();

    Path hidden = Files.move(copy, folder.resolve("hidden"));
    table.upsert(table.randomRow(1), table.randomRow(2), table.randomRow(9));
    Files.move(hidden, copy);
    table.assertRows();
  }

  @Test
  void aTableThatOnlyGrowsGetsNoKeyIndexFromACompaction() {
    TendedTable table = withRewritePending(2);
    background.runAll();
    table.tend();
    assertThat(compactions()).isOne();
    assertThat(indexFiles()).isEmpty();
  }

  private TendedTable withRewriteOfIndexedFilePending() {
    TendedTable table = open(2, "compaction.delta.commits=3").load(10);
    table.delete(0);
    table.insert(3);
    return table;
  }

  @Test
  void aRewriteLandsWithoutRoomForItsKeys() {
    TendedTable table = withRewriteOfIndexedFilePending();
    long room = lake.workDir().maxBytes() - lake.workDir().usedBytes() - 100;
    lake.workDir().reserve(room);
    background.runAll();
    table.tend();
    assertThat(compactions()).isOne();

    lake.workDir().release(room);
    table.upsert(table.randomRow(1));
    table.assertRows();
  }

  @Test
  void aRewriteThatIsDroppedTakesItsKeysWithIt() {
    TendedTable table = withRewriteOfIndexedFilePending();
    List<Path> before = indexFiles();
    background.runAll();
    assertThat(indexFiles()).hasSizeGreaterThan(before.size());
    table.writer().close();
    assertThat(indexFiles()).isEmpty();
  }

  private List<Path> indexFiles() {
    return LakeFixture.indexFilesUnder(lake.workFolder());
  }

  @Test
  void filesEndUpNearTheTargetSizeAndAreThenLeftAlone() {
    TendedTable table = open(2, "loader.file.size.mb=1").load(0);
    Random random = new Random(1);
    for (long commit = 0; commit < 25; commit++) {
      table.upsert(
          LongStream.range(commit * 300, commit * 300 + 300)
              .mapToObj(id -> TestRows.cells(id, "r", new BigInteger(6000, random).toString(16)))
              .toArray(Object[][]::new));
    }
    settle(table);
    assertThat(
            lake.tasks().stream()
                .mapToLong(task -> task.file().fileSizeInBytes())
                .average()
                .orElseThrow())
        .isBetween(0.5 * (1 << 20), 2.0 * (1 << 20));

    long before = compactions();
    table.delete();
    settle(table);
    assertThat(compactions()).isEqualTo(before);
  }
}
