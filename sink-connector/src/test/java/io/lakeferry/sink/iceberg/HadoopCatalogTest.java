package io.lakeferry.sink.iceberg;

import static io.lakeferry.sink.lake.TestRows.PEOPLE;
import static io.lakeferry.sink.lake.TestRows.people;
import static io.lakeferry.sink.lake.TestRows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakeferry.common.TableException;
import io.lakeferry.common.model.TableId;
import io.lakeferry.sink.iceberg.catalog.CatalogConfig;
import io.lakeferry.sink.lake.LakeName;
import io.lakeferry.sink.lake.LakeTable;
import io.lakeferry.sink.lake.LakeWriterContract;
import io.lakeferry.sink.lake.TestChanges;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The contract through a Hadoop catalog in a local folder. */
class HadoopCatalogTest extends LakeWriterContract<IcebergFixture> {
  @Override
  protected IcebergFixture openFixture(Path folder) {
    return new IcebergFixture(folder, 2).hadoopCatalog();
  }

  @Test
  void aStalledWriterCannotTakeTheNumberOfADeletedVersion() {
    lake.load(table, PEOPLE, people(0, 1));
    Map<String, String> catalog = Map.of("type", "hadoop", "warehouse", "file://" + lake.warehouse);
    TableOperations stalled =
        ((BaseTable)
                new CatalogConfig("iceberg", catalog, Map.of()).open().loadTable(IcebergFixture.ID))
            .operations();
    TableMetadata old = stalled.current();
    for (int commit = 0; commit < 13; commit++) {
      lake.merge(table, new TestChanges(PEOPLE));
    }
    Path taken = lake.warehouse.resolve("public/t/metadata/v2.metadata.json");
    assertThat(taken).doesNotExist();

    TableMetadata late = TableMetadata.buildFrom(old).setProperties(Map.of("late", "yes")).build();
    assertThatThrownBy(() -> stalled.commit(old, late)).isInstanceOf(CommitFailedException.class);
    assertThat(taken).doesNotExist();
    lake.merge(table, new TestChanges(PEOPLE).upsert(0L, "next"));
    assertThat(lake.rows()).containsExactly(row(0L, "next"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"..", "../x", "a:b"})
  void aNameThatIsNotOneFolderIsRefused(String name) {
    LakeTable odd =
        lake.lake(Map.of())
            .table(new LakeName(List.of("public"), name), new TableId("public", name));
    assertThatThrownBy(() -> lake.load(odd, PEOPLE, people(0, 1)))
        .isInstanceOf(TableException.class)
        .hasMessageContainingAll(name, "table.name");
    assertThat(lake.storedFiles()).isEmpty();
  }
}
