package io.lakeferry.sink.iceberg;

import static io.lakeferry.sink.lake.TestRows.PEOPLE;
import static io.lakeferry.sink.lake.TestRows.people;
import static io.lakeferry.sink.lake.TestRows.progress;
import static io.lakeferry.sink.lake.TestRows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakeferry.common.TableException;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.sink.lake.ConflictException;
import io.lakeferry.sink.lake.LakeFixture;
import io.lakeferry.sink.lake.LakeWriterContract;
import io.lakeferry.sink.lake.ProgressJson;
import io.lakeferry.sink.lake.TableEdit;
import io.lakeferry.sink.lake.TableState;
import io.lakeferry.sink.lake.TestChanges;
import io.lakeferry.sink.lake.TestRows;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds for Iceberg in particular, in each format version. */
abstract class IcebergContract extends LakeWriterContract<IcebergFixture> {
  abstract int formatVersion();

  @Override
  protected IcebergFixture openFixture(Path folder) {
    return new IcebergFixture(folder, formatVersion());
  }

  private void delete(long... ids) {
    TestChanges changes = new TestChanges(PEOPLE);
    Arrays.stream(ids).forEach(id -> changes.remove(1, id));
    lake.merge(table, changes);
  }

  private void assertIds(Long... ids) {
    assertThat(lake.rows().stream().map(row -> row.get(0)))
        .containsExactlyInAnyOrder((Object[]) ids);
  }

  @Test
  void keepsOneDeleteFileForADataFileAndDropsBothOnceEmpty() {
    lake.load(table, PEOPLE, people(0, 3));
    delete(0);
    delete(1);
    assertThat(lake.tasks().get(0).deletes())
        .extracting(DeleteFile::format)
        .containsExactly(formatVersion() == 2 ? FileFormat.PARQUET : FileFormat.PUFFIN);
    assertThat(lake.iceberg().currentSnapshot().summary()).containsEntry("total-delete-files", "1");
    delete(2);
    assertThat(lake.iceberg().currentSnapshot().summary())
        .containsEntry("total-delete-files", "0")
        .containsEntry("total-data-files", "0")
        .containsEntry("lakeferry.progress", ProgressJson.write(progress(4)));
  }

  @Test
  void loadedFileIsNotIndexedForAKeyOutsideItsBounds() {
    List<Column> columns =
        Stream.of("a", "b", "c", "id").map(name -> TestRows.required(name, LakeType.LONG)).toList();
    TableSchema keyLast = new TableSchema(columns, List.of("id"));
    try (TableEdit edit = table.replace(keyLast)) {
      LakeFixture.append(
          edit,
          TestRows.block(
              keyLast, List.of(new Object[] {1L, 1L, 1L, 1L}, new Object[] {2L, 2L, 2L, 0L})));
      edit.merge(new TestChanges(keyLast).remove(1, 2L));
      assertThat(LakeFixture.indexFilesUnder(lake.workFolder())).isEmpty();
      edit.merge(new TestChanges(keyLast).remove(1, 1L));
      assertThat(LakeFixture.indexFilesUnder(lake.workFolder())).isNotEmpty();
    }
  }

  @Test
  void followsAnotherEnginesCompactionAndExpiry() throws IOException {
    lake.load(table, PEOPLE, people(0, 5));
    delete(0);
    new OtherEngine(lake).compact();
    new OtherEngine(lake).expire();
    assertThat(table.read()).isEqualTo(new TableState.Mirrored(progress(2)));
    delete(1);
    assertIds(2L, 3L, 4L);
  }

  @Test
  void compactionDuringAnEditConflictsOnlyIfItDeletes() throws IOException {
    lake.load(table, PEOPLE, people(0, 3));
    try (TableEdit edit = table.change()) {
      edit.merge(new TestChanges(PEOPLE).remove(1, 0L));
      new OtherEngine(lake).compact();
      assertThatThrownBy(() -> lake.commit(table, edit)).isInstanceOf(ConflictException.class);
    }
    try (TableEdit edit = table.change()) {
      edit.merge(new TestChanges(PEOPLE).upsert(3L, "new"));
      new OtherEngine(lake).compact();
      lake.commit(table, edit);
    }
    delete(0);
    assertIds(1L, 2L, 3L);
  }

  @Test
  void keepsAnotherEnginesPositionDeletes() throws IOException {
    table = lake.table(Map.of("loader.file.size", "4"));
    lake.load(table, PEOPLE, people(0, 8));
    new OtherEngine(lake).deleteFirstRowOfEachFile();
    delete(1);
    delete(2);
    assertIds(3L, 5L, 6L, 7L);
    delete(3, 5);
    assertIds(6L, 7L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"equality deletes", "rolled it back"})
  void refusesWhatItCannotBuildOnUntilAReload(String cause) throws IOException {
    lake.load(table, PEOPLE, people(0, 4));
    delete(0);
    switch (cause) {
      case "equality deletes" -> new OtherEngine(lake).deleteByEquality(1);
      default -> {
        Table other = lake.iceberg();
        other.manageSnapshots().rollbackTo(other.currentSnapshot().parentId()).commit();
        new OtherEngine(lake).compact();
      }
    }
    assertThatThrownBy(() -> delete(2))
        .isInstanceOf(TableException.class)
        .hasMessageContainingAll("public.t", cause, "full.refresh");
    lake.load(table, PEOPLE, people(1, 4));
    delete(2);
    assertIds(1L, 3L);
  }

  @Test
  void takesOverAPartitionedTable() throws IOException {
    new OtherEngine(lake).createPartitioned(formatVersion() == 2 ? 1 : 3);
    assertThat(table.read()).isEqualTo(new TableState.Foreign());
    lake.load(table, PEOPLE, people(0, 2));
    delete(0);
    assertIds(1L);
  }
}
