package io.lakeferry.sink.iceberg;

import static io.lakeferry.sink.lake.TestRows.PEOPLE;
import static io.lakeferry.sink.lake.TestRows.block;
import static io.lakeferry.sink.lake.TestRows.keyed;
import static io.lakeferry.sink.lake.TestRows.people;
import static io.lakeferry.sink.lake.TestRows.required;
import static io.lakeferry.sink.lake.TestRows.row;
import static io.lakeferry.sink.lake.TestRows.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakeferry.common.TableException;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.sink.lake.ConflictException;
import io.lakeferry.sink.lake.LakeFixture;
import io.lakeferry.sink.lake.LakeTable;
import io.lakeferry.sink.lake.LakeWriterContract;
import io.lakeferry.sink.lake.TableEdit;
import io.lakeferry.sink.lake.TestChanges;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds for copy-on-write Iceberg tables, in each format version. */
abstract class CopyOnWriteContract extends LakeWriterContract<IcebergFixture> {
  abstract int formatVersion();

  @Override
  protected IcebergFixture openFixture(Path folder) {
    return new IcebergFixture(folder, formatVersion()).copyOnWrite();
  }

  void delete(long... ids) {
    TestChanges changes = new TestChanges(PEOPLE);
    Arrays.stream(ids).forEach(id -> changes.remove(1, id));
    lake.merge(table, changes);
  }

  private void assertOnlyDataFilesWith(long... ids) {
    assertThat(lake.rows().stream().mapToLong(row -> (Long) row.get(0)).sorted().toArray())
        .isEqualTo(ids);
    assertThat(lake.iceberg().currentSnapshot().summary())
        .containsEntry("total-delete-files", "0")
        .containsEntry("total-records", "" + ids.length);
  }

  private List<Snapshot> snapshots() {
    List<Snapshot> all = new ArrayList<>();
    lake.iceberg().snapshots().forEach(all::add);
    return all;
  }

  private LakeTable tableOfRowsPerFile(int rows) {
    return lake.table(Map.of("loader.file.size", "" + rows));
  }

  @Test
  void loadThatDeletesLeavesOneFileAndSetsTheWriteModes() {
    try (TableEdit edit = table.replace(PEOPLE)) {
      LakeFixture.append(edit, block(PEOPLE, people(0, 3)));
      edit.merge(new TestChanges(PEOPLE).remove(1, 1L));
      lake.commit(table, edit);
    }
    assertOnlyDataFilesWith(0, 2);
    assertThat(lake.storedFiles()).hasSize(1);
    assertThat(lake.iceberg().properties())
        .containsEntry("write.delete.mode", "copy-on-write")
        .containsEntry("write.update.mode", "copy-on-write")
        .containsEntry("write.merge.mode", "copy-on-write");
  }

  @Test
  void rewritesOnlyTouchedFilesAndOnlyAtTheCommit() {
    table = tableOfRowsPerFile(4);
    lake.load(table, PEOPLE, people(0, 8));
    try (TableEdit edit = table.change()) {
      edit.merge(new TestChanges(PEOPLE).remove(1, 0L));
      edit.merge(new TestChanges(PEOPLE).remove(1, 1L));
      assertThat(lake.storedFiles()).hasSize(2);
      lake.commit(table, edit);
    }
    assertThat(lake.storedFiles()).hasSize(3);
    assertOnlyDataFilesWith(2, 3, 4, 5, 6, 7);
    delete(2, 3);
    assertOnlyDataFilesWith(4, 5, 6, 7);
    assertThat(snapshots())
        .map(Snapshot::operation)
        .containsExactly("append", "overwrite", "delete");
  }

  @Test
  void rewriteKeepsToTheFileLimit() {
    lake.load(table, PEOPLE, people(0, 10));
    table = tableOfRowsPerFile(4);
    delete(0);
    assertThat(lake.tasks())
        .map(task -> task.file().recordCount())
        .containsExactlyInAnyOrder(4L, 4L, 1L);
  }

  @Test
  void foldsNewRowsWithSmallFilesAndKeepsADroppedColumn() {
    lake.load(table, PEOPLE, people(0, 2));
    lake.merge(table, new TestChanges(PEOPLE).insert(2L, "p2"));
    lake.merge(table, new TestChanges(keyed(required("id", LakeType.LONG))).upsert(0L));
    assertThat(lake.tasks()).hasSize(1);
    assertThat(lake.rows()).containsExactlyInAnyOrder(row(0L, null), row(1L, "p1"), row(2L, "p2"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void insertsStayAppendsWhileTheirFilesAreFolded(boolean rest) throws IOException {
    if (rest) {
      lake.serveRest();
    }
    table = tableOfRowsPerFile(10);
    lake.load(table, PEOPLE, List.of());
    for (Object[] person : people(0, 14)) {
      lake.merge(table, new TestChanges(PEOPLE).insert(person));
    }
    assertThat(lake.tasks()).hasSizeLessThanOrEqualTo(6);
    List<Snapshot> history = snapshots();
    assertThat(history).map(Snapshot::operation).containsOnly("append", "replace");
    long head = lake.iceberg().currentSnapshot().snapshotId();
    try (var appended =
        IcebergGenerics.read(lake.iceberg())
            .appendsBetween(history.get(0).snapshotId(), head)
            .build()) {
      assertThat(appended)
          .map(found -> row(found.get(0), found.get(1)))
          .containsExactlyInAnyOrderElementsOf(rows(people(0, 14)));
    }
    delete(0);
    assertOnlyDataFilesWith(LongStream.range(1, 14).toArray());
  }

  @Test
  void leavesALargerFileAloneUntilEnoughCanJoinIt() {
    table = tableOfRowsPerFile(100);
    lake.load(table, PEOPLE, people(0, 40));
    lake.merge(table, new TestChanges(PEOPLE).insert(40L, "a").insert(41L, "b"));
    lake.merge(table, new TestChanges(PEOPLE).upsert(40L, "c"));
    assertThat(lake.tasks())
        .map(task -> task.file().recordCount())
        .containsExactlyInAnyOrder(40L, 2L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void nextCommitDropsEarlierDeleteFiles(boolean deletes) throws IOException {
    table = lake.table(Map.of("loader.file.size", "4", "table.type", "merge_on_read"));
    lake.load(table, PEOPLE, people(0, 12));
    new OtherEngine(lake).deleteFirstRowOfEachFile();
    delete(1);
    table = tableOfRowsPerFile(4);
    lake.merge(table, new TestChanges(PEOPLE).remove(deletes ? 1 : 0, 11L).insert(11L, "new"));
    assertThat(lake.iceberg().currentSnapshot().summary()).containsEntry("total-delete-files", "0");
    assertThat(snapshots().stream().skip(3).map(Snapshot::operation).toList())
        .isEqualTo(deletes ? List.of("overwrite") : List.of("replace", "append"));
    lake.merge(table, new TestChanges(PEOPLE).remove(1, 5L).remove(2, 11L));
    assertOnlyDataFilesWith(2, 3, 6, 7, 9, 10);
  }

  @Test
  void conflictsWithACompactionOrDeleteThatItHasNotSeen() throws IOException {
    lake.load(table, PEOPLE, people(0, 3));
    List<Path> before = lake.storedFiles();
    try (TableEdit edit = table.change()) {
      edit.merge(new TestChanges(PEOPLE).remove(1, 0L));
      new OtherEngine(lake).compact();
      assertThatThrownBy(() -> lake.commit(table, edit)).isInstanceOf(ConflictException.class);
    }
    try (TableEdit edit = table.change()) {
      edit.merge(new TestChanges(PEOPLE).insert(3L, "new"));
      new OtherEngine(lake).deleteFirstRowOfEachFile();
      assertThatThrownBy(() -> lake.commit(table, edit)).isInstanceOf(ConflictException.class);
    }
    assertThat(lake.storedFiles()).isEqualTo(before);
    delete();
    assertOnlyDataFilesWith(0, 1);
  }

  @Test
  void refusesToRewriteAColumnThatItCannotCopy() {
    lake.load(table, PEOPLE, people(0, 2));
    lake.iceberg().updateSchema().addColumn("token", Types.UUIDType.get()).commit();
    assertThatThrownBy(() -> delete(0))
        .isInstanceOf(TableException.class)
        .hasMessageContainingAll("public.t", "token", "full.refresh");
  }
}
