package io.lakeferry.sink.iceberg;

import static io.lakeferry.sink.lake.TestRows.PEOPLE;
import static io.lakeferry.sink.lake.TestRows.cells;
import static io.lakeferry.sink.lake.TestRows.keyed;
import static io.lakeferry.sink.lake.TestRows.optional;
import static io.lakeferry.sink.lake.TestRows.people;
import static io.lakeferry.sink.lake.TestRows.required;
import static io.lakeferry.sink.lake.TestRows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakeferry.common.TableException;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.sink.lake.LakeTable;
import io.lakeferry.sink.lake.TestChanges;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OrcAndAvroTest {
  private static final String FORMAT = "loader.file.format";

  private IcebergFixture lake;

  @BeforeEach
  void open(@TempDir Path folder) {
    lake = new IcebergFixture(folder, 3);
  }

  @AfterEach
  void close() {
    lake.close();
  }

  private List<DataFile> files() {
    return lake.tasks().stream().map(FileScanTask::file).toList();
  }

  @Test
  void aTableGoesOnInMixedFormatsAfterTheSettingChanges() {
    lake.load(lake.table(Map.of(FORMAT, "orc")), PEOPLE, people(0, 3));
    lake.merge(
        lake.table(Map.of(FORMAT, "orc", "tables.public.t." + FORMAT, "avro")),
        new TestChanges(PEOPLE).upsert(0L, "avro").upsert(3L, "avro"));
    TestChanges last = new TestChanges(PEOPLE).lookUp(1L).lookUp(3L).upsert(0L, "parquet");
    lake.merge(lake.table(), last.remove(1, 2L));

    assertThat(last.found()).containsExactlyInAnyOrder(cells(1L, "p1"), cells(3L, "avro"));
    assertThat(lake.rows())
        .containsExactlyInAnyOrder(row(0L, "parquet"), row(1L, "p1"), row(3L, "avro"));
    assertThat(files())
        .allMatch(file -> FileFormat.fromFileName(file.location()) == file.format())
        .map(DataFile::format)
        .containsExactlyInAnyOrder(FileFormat.ORC, FileFormat.AVRO, FileFormat.PARQUET);
  }

  @ParameterizedTest
  @CsvSource({"orc, avro", "avro, orc"})
  void compactionRewritesAPartitionedTableInTheFormatThatIsSet(String before, String after) {
    TendedTable table =
        new TendedTable(
                lake,
                FORMAT + "=" + before,
                "partition.by=region",
                "cluster.by=name",
                "compaction.mode=off")
            .load(30);
    for (int commit = 0; commit < 5; commit++) {
      table.change(9, 6, 3);
    }
    table.restart(FORMAT + "=" + after, "compaction.mode=inline", "compaction.delta.commits=1");
    table.change(3, 3, 3);

    table.assertRows();
    assertThat(files()).hasSize(3).allMatch(file -> file.format() == FileFormat.fromString(after));
    table.change(1, 9, 9);
    table.assertRows();
  }

  @ParameterizedTest
  @ValueSource(strings = {"orc", "avro"})
  void copiedRowsKeepTheirLineage(String format) throws IOException {
    LakeTable table = lake.copyOnWrite().format(format).table();
    lake.load(table, PEOPLE, people(0, 4));
    lake.merge(table, new TestChanges(PEOPLE).remove(1, 0L).insert(9L, "new"));
    lake.merge(table, new TestChanges(PEOPLE).remove(1, 2L));

    assertThat(files()).allMatch(file -> file.format() == FileFormat.fromString(format));
    Schema lineage = MetadataColumns.schemaWithRowLineage(lake.iceberg().schema());
    try (var rows = IcebergGenerics.read(lake.iceberg()).project(lineage).build()) {
      assertThat(rows)
          .map(found -> row(found.get(0), found.get(2), found.get(3)))
          .containsExactlyInAnyOrder(row(1L, 1L, 1L), row(3L, 3L, 1L), row(9L, 7L, 2L));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"orc", "avro"})
  void filesEndNearTheirSizeAndHaveBounds(String format) throws IOException {
    TableSchema schema = keyed(required("id", LakeType.LONG), optional("noise", LakeType.BINARY));
    Random random = new Random(1);
    List<Object[]> rows = new ArrayList<>();
    for (long id = 0; id < 5000; id++) {
      byte[] noise = new byte[1000];
      random.nextBytes(noise);
      rows.add(cells(id, noise));
    }
    lake.load(lake.format(format).table(Map.of("loader.file.size.mb", "1")), schema, rows);

    assertThat(files()).hasSizeBetween(3, 6);
    for (DataFile file : files()) {
      Path path = Path.of(file.location().replaceFirst("^file:", ""));
      assertThat(file.fileSizeInBytes()).isEqualTo(Files.size(path)).isLessThan(2 << 20);
    }
    try (var tasks = lake.iceberg().newScan().filter(Expressions.equal("id", 2500)).planFiles()) {
      assertThat(tasks).hasSize(1);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"orc", "avro"})
  void keysAreFoundByTheMicrosecondAndAfterWidening(String format) {
    TableSchema narrow =
        new TableSchema(
            List.of(
                required("at", LakeType.TIMESTAMP),
                required("a b", LakeType.INT),
                required("a_x20b", LakeType.decimal(9, 2))),
            List.of("at", "a b", "a_x20b"));
    TableSchema wide =
        new TableSchema(
            List.of(
                required("at", LakeType.TIMESTAMP),
                required("a b", LakeType.LONG),
                required("a_x20b", LakeType.decimal(30, 2))),
            narrow.key());
    BigDecimal round = new BigDecimal("1000.00");
    BigDecimal zero = new BigDecimal("0.00");
    LakeTable table = lake.format(format).table(Map.of("loader.file.size", "1"));
    lake.load(
        table,
        narrow,
        List.of(cells(1_001L, 1, round), cells(-1_000_001L, 2, zero), cells(7L, 3, round)));
    lake.merge(table, new TestChanges(wide).remove(1, 1_001L, 1L, round).insert(8L, 4L, round));
    lake.merge(
        table, new TestChanges(narrow).remove(1, -1_000_001L, 2, zero).remove(1, 8L, 4, round));

    assertThat(lake.rows()).containsExactly(row(7L, 3L, round));
  }

  @ParameterizedTest
  @ValueSource(longs = {-999_000, -1})
  void anInstantThatOrcWouldMoveIsRefused(long micros) {
    TableSchema schema = keyed(required("at", LakeType.TIMESTAMPTZ));
    LakeTable table = lake.format("orc").table();

    assertThatThrownBy(() -> lake.load(table, schema, List.<Object[]>of(cells(micros))))
        .isInstanceOf(TableException.class)
        .hasMessageContainingAll("public.t", "at", FORMAT);
    assertThat(lake.storedFiles()).isEmpty();
  }
}
