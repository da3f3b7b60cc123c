package io.lakeferry.sink.iceberg;

import static io.lakeferry.sink.lake.TestRows.PEOPLE;
import static io.lakeferry.sink.lake.TestRows.people;
import static io.lakeferry.sink.lake.TestRows.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.sink.lake.TestChanges;
import java.io.IOException;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.Test;

class CopyOnWriteV3Test extends CopyOnWriteContract {
  @Override
  int formatVersion() {
    return 3;
  }

  @Test
  void copiedRowsKeepTheirLineage() throws IOException {
    lake.load(table, PEOPLE, people(0, 4));
    lake.merge(table, new TestChanges(PEOPLE).remove(1, 0L).insert(9L, "new"));
    delete(2);
    Schema lineage = MetadataColumns.schemaWithRowLineage(lake.iceberg().schema());
    try (var rows = IcebergGenerics.read(lake.iceberg()).project(lineage).build()) {
      assertThat(rows)
          .map(found -> row(found.get(0), found.get(2), found.get(3)))
          .containsExactlyInAnyOrder(row(1L, 1L, 1L), row(3L, 3L, 1L), row(9L, 7L, 2L));
    }
  }
}
