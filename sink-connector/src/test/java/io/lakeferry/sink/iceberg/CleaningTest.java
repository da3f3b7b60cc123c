package io.lakeferry.sink.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakeferry.common.model.LakeType;
import io.lakeferry.sink.lake.ConflictException;
import io.lakeferry.sink.lake.LakeFixture;
import io.lakeferry.sink.lake.LakeTable;
import io.lakeferry.sink.lake.TableEdit;
import io.lakeferry.sink.lake.TestRows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Expiry, orphans and erasing. */
class CleaningTest {
  private static final String SECRET = "zz-secret";
  private static final String[] NO_HISTORY = {"retention.ms=0", "retention.commits=1"};

  @TempDir private Path folder;
  private IcebergFixture lake;
  private TableFiles files;
  private HeldExecutor background;

  private TendedTable open(int formatVersion, String... settings) {
    lake = new IcebergFixture(folder, formatVersion);
    files = new TableFiles(lake);
    background = lake.holdCompactions();
    return new TendedTable(lake, settings);
  }

  @AfterEach
  void close() {
    lake.close();
  }

  @Test
  void aSnapshotGoesOnlyOncePastBothRetentionSettings() {
    TendedTable table =
        open(2, "compaction.mode=off", "retention.commits=3", "retention.ms=3600000").load(20);
    for (int i = 0; i < 5; i++) {
      table.change(1, 1, 1);
    }
    assertThat(lake.iceberg().snapshots()).hasSize(6);

    lake.pass(Duration.ofMinutes(61));
    table.tend();

    assertThat(lake.iceberg().snapshots()).hasSize(3);
    assertThat(files.unreferenced()).isEmpty();
    table.assertRows();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void tagsAndBranchesStayReadableAndARollbackToOneIsStillNoticed(int formatVersion)
      throws IOException {
    TendedTable table = open(formatVersion, NO_HISTORY);
    table.restart("compaction.mode=inline", "compaction.delta.commits=2", "loader.file.size=10");
    table.load(40).delete(0, 10, 20);
    long tagged = lake.iceberg().currentSnapshot().snapshotId();
    lake.iceberg().manageSnapshots().createTag("audit", tagged).commit();
    table.delete(1);
    long branched = lake.iceberg().currentSnapshot().snapshotId();
    lake.iceberg().manageSnapshots().createBranch("side", branched).commit();
    for (int i = 0; i < 6; i++) {
      table.change(1, 3, 1);
      // Deletion vectors share files, and some outlive the others.
      assertThat(files.unreferenced()).isEmpty();
    }

    assertThat(lake.iceberg().snapshots()).hasSize(3);
    assertThat(IcebergGenerics.read(lake.iceberg()).useSnapshot(tagged).build()).hasSize(37);
    assertThat(IcebergGenerics.read(lake.iceberg()).useSnapshot(branched).build()).hasSize(36);
    table.assertRows();

    lake.iceberg().manageSnapshots().setCurrentSnapshot(tagged).commit();
    new OtherEngine(lake).compact();
    assertThatThrownBy(table::tend).hasMessageContaining("rolled it back");
    assertThatThrownBy(() -> table.delete(2)).hasMessageContaining("rolled it back");
  }

  @Test
  void nothingIsDeletedFromATableThatSharesItsFiles() {
    TendedTable table = open(2, NO_HISTORY).load(5);
    lake.iceberg().updateProperties().set("gc.enabled", "false").commit();
    table.insert(1);
    table.insert(1);
    assertThat(lake.iceberg().snapshots()).hasSize(3);
  }

  private static TableEdit beginLoad(LakeTable writer) {
    TableEdit load = writer.replace(TendedTable.SCHEMA);
    LakeFixture.append(
        load,
        TestRows.block(TendedTable.SCHEMA, List.<Object[]>of(TestRows.cells(7L, "r", "loaded"))));
    return load;
  }

  @Test
  void aLoadKeepsItsFilesForAsLongAsItMayCommit() throws IOException {
    TendedTable table = open(2, NO_HISTORY).load(5);
    Files.writeString(
        lake.storedFiles().get(0).resolveSibling("theirs.parquet"), "of another writer");
    try (TableEdit load = beginLoad(table.writer())) {
      table.insert(1);
      lake.pass(Duration.ofDays(30));
      table.insert(1);
      // A second task cannot know which of the two is the zombie.
      LakeTable other = lake.table();
      other.upkeep(other.read());
      lake.commit(table.writer(), load);
    }
    lake.pass(Duration.ofDays(1));
    table.tend();

    assertThat(lake.rows()).containsExactly(TestRows.row(7L, "r", "loaded"));
    assertThat(files.unreferenced()).containsExactly("theirs.parquet");
  }

  @Test
  void aReplacedTasksLoadLosesItsFilesOnlyWithItsChanceToCommit() {
    TendedTable table = open(2, NO_HISTORY).load(5);
    LakeTable zombie = table.restart();
    try (TableEdit load = beginLoad(zombie)) {
      lake.pass(Duration.ofDays(30));
      table.tend();
      assertThat(files.unreferenced()).hasSize(1);

      table.insert(1);

      assertThat(files.unreferenced()).isEmpty();
      assertThatThrownBy(() -> lake.commit(zombie, load)).isInstanceOf(ConflictException.class);
    }
    table.assertRows();
  }

  @Test
  void aFirstLoadThatLostItsFilesToADroppedTableDoesNotCommit() {
    TendedTable table = open(2, NO_HISTORY);
    LakeTable zombie = table.restart();
    try (TableEdit load = beginLoad(zombie)) {
      table.load(5);
      lake.catalog.dropTable(IcebergFixture.ID, false);
      assertThatThrownBy(() -> lake.commit(zombie, load))
          .isInstanceOf(ConflictException.class)
          .hasMessageContaining("someone deleted its new file");
    }
    assertThat(lake.catalog.tableExists(IcebergFixture.ID)).isFalse();
  }

  @Test
  void aTableMadeWithAnotherTablesPropertiesCanBeReloaded() {
    TendedTable table = open(2, NO_HISTORY).load(5);
    table.insert(1);
    Table original = lake.iceberg();
    lake.catalog.dropTable(IcebergFixture.ID, false);
    lake.catalog
        .buildTable(IcebergFixture.ID, original.schema())
        .withProperties(original.properties())
        .create();
    table.restart();
    table.load(3).insert(1);
    table.assertRows();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void upkeepGoesOnOnceAReloadHasDroppedThePartitionColumn(int formatVersion) {
    TendedTable table = open(formatVersion, "partition.by=region").load(9);
    table.delete(0);
    table.restart("partition.by=", "retention.ms=0", "retention.commits=1", "erase.within.ms=0");
    lake.load(
        table.writer(),
        TestRows.keyed(TestRows.required("id", LakeType.LONG)),
        List.<Object[]>of(TestRows.cells(7L)));
    table.tend();
    assertThat(lake.iceberg().snapshots()).hasSize(1);
    assertThat(lake.storedFiles()).hasSize(1);
    assertThat(files.unreferenced()).isEmpty();
    assertThat(lake.rows()).containsExactly(TestRows.row(7L));
  }

  @Test
  void aFirstLoadThatDiedIsClearedAwayButNotARenamedTable() {
    TendedTable table = open(2, NO_HISTORY);
    TableEdit died = beginLoad(table.restart());
    table.load(5);
    assertThat(files.unreferenced()).isEmpty();
    died.close();

    TableIdentifier renamed = TableIdentifier.of("public", "old");
    lake.catalog.renameTable(IcebergFixture.ID, renamed);
    table.restart();
    table.load(3).insert(1);
    assertThat(IcebergGenerics.read(lake.catalog.loadTable(renamed)).build()).hasSize(5);
  }

  @ParameterizedTest
  @CsvSource({
    "2, merge_on_read, off, ''",
    "3, merge_on_read, async, ''",
    "2, merge_on_read, inline, name",
    "3, merge_on_read, off, name",
    "2, copy_on_write, off, ''",
    "3, copy_on_write, async, name"
  })
  void aDeletedValueLeavesEveryFileOfAnIdleTableInTimeAcrossRestarts(
      int formatVersion, String type, String mode, String partitionBy) {
    TendedTable table = open(formatVersion, NO_HISTORY);
    table.restart(
        "table.type=" + type,
        "compaction.mode=" + mode,
        "partition.by=" + partitionBy,
        "loader.file.size=20",
        "iceberg.tables.auto-create-props.write.parquet.compression-codec=uncompressed");
    table.load(1);
    table.upsert(
        LongStream.range(0, 60)
            .mapToObj(
                id -> TestRows.cells(id, "r", id < (partitionBy.isEmpty() ? 1 : 20) ? SECRET : "n"))
            .toArray(Object[][]::new));
    table.delete(0, 30);
    if (!partitionBy.isEmpty()) {
      table.delete(LongStream.range(1, 20).toArray());
    }
    assertThat(files.holding(SECRET)).isNotEmpty();

    for (int day = 1; day <= 6; day++) {
      lake.pass(Duration.ofDays(1));
      table.restart().close();
      if (day <= 3) {
        // Later deletes from the same file do not start its time again.
        table.delete(day);
      }
      table.tend();
      background.runAll();
      table.tend();
    }

    assertThat(files.holding(SECRET)).isEmpty();
    assertThat(lake.iceberg().currentSnapshot().summary()).containsEntry("total-delete-files", "0");
    table.assertRows();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void aLargeFileIsWrittenAgainForOneRowOnlyWhenItsOwnTimeHasCome(int formatVersion) {
    TendedTable table =
        open(
                formatVersion,
                "compaction.mode=inline",
                "compaction.delta.commits=1",
                "loader.file.size=50")
            .load(150);
    table.delete(0);
    lake.pass(Duration.ofDays(2));
    table.delete(1, 50);
    assertThat(rowsInFiles()).containsExactly(50L, 50L, 50L);

    lake.pass(Duration.ofDays(2));
    table.tend();
    assertThat(rowsInFiles()).containsExactly(48L, 50L, 50L);

    lake.pass(Duration.ofDays(2));
    table.tend();
    assertThat(rowsInFiles()).containsExactly(48L, 49L, 50L);
    table.assertRows();
  }

  @Test
  void aShorterTimeForErasingAppliesToEarlierDeletes() {
    TendedTable table = open(2, "compaction.mode=inline", "loader.file.size=50").load(50);
    table.delete(0);
    table.restart("erase.within.ms=0");
    table.tend();
    assertThat(rowsInFiles()).containsExactly(49L);
  }

  private List<Long> rowsInFiles() {
    return lake.tasks().stream().map(task -> task.file().recordCount()).sorted().toList();
  }
}
