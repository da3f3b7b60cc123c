package io.lakeferry.sink.iceberg;

import static io.lakeferry.sink.lake.TestRows.PEOPLE;
import static io.lakeferry.sink.lake.TestRows.cells;
import static io.lakeferry.sink.lake.TestRows.keyed;
import static io.lakeferry.sink.lake.TestRows.optional;
import static io.lakeferry.sink.lake.TestRows.people;
import static io.lakeferry.sink.lake.TestRows.required;
import static io.lakeferry.sink.lake.TestRows.row;
import static io.lakeferry.sink.lake.TestRows.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.common.config.ConfigProblem;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.sink.lake.LakeFixture;
import io.lakeferry.sink.lake.LakeName;
import io.lakeferry.sink.lake.LakeTable;
import io.lakeferry.sink.lake.TableState;
import io.lakeferry.sink.lake.TestChanges;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class IcebergLakeTest {
  private IcebergFixture lake;

  @BeforeEach
  void open(@TempDir Path folder) {
    lake = new IcebergFixture(folder, 2);
  }

  @AfterEach
  void close() {
    lake.close();
  }

  @Test
  void keepsColumnNamesExactly() {
    TableSchema schema =
        keyed(
            Stream.of("a b", "a_x20b", "A B", "a.b", "\"q\"`", "größe😀", "1st")
                .map(name -> required(name, LakeType.INT))
                .toArray(Column[]::new));
    lake.load(
        lake.table(), schema, List.of(cells(1, 2, 3, 4, 5, 6, 7), cells(2, 0, 0, 0, 0, 0, 0)));
    lake.merge(lake.table(), new TestChanges(schema).remove(1, 2));
    assertThat(lake.columns()).isEqualTo(schema.columns());
    assertThat(lake.iceberg().schema().identifierFieldNames()).containsExactly("a b");
    assertThat(lake.rows()).containsExactly(row(1, 2, 3, 4, 5, 6, 7));
  }

  @Test
  void aJdbcCatalogOfAnotherNameKeepsItsTablesApart() {
    Map<String, String> other = Map.of("iceberg.catalog", "other");
    lake.load(lake.table(other), PEOPLE, people(0, 1));

    assertThat(lake.table(other).read()).isInstanceOf(TableState.Mirrored.class);
    assertThat(lake.catalog.tableExists(IcebergFixture.ID)).isFalse();
  }

  @Test
  void hadoopSettingsReachTheStorage() throws IOException {
    Map<String, String> settings =
        Map.of(
            "iceberg.catalog.io-impl", "org.apache.iceberg.hadoop.HadoopFileIO",
            "iceberg.hadoop.fs.file.impl.disable.cache", "true",
            "iceberg.hadoop.fs.permissions.umask-mode", "077");
    lake.load(lake.table(settings), PEOPLE, people(0, 1));

    assertThat(Files.getPosixFilePermissions(lake.storedFiles().get(0)))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @Test
  void tableNameCannotLeaveTheWarehouse() {
    LakeName name = new LakeName(List.of(".."), "../x");
    lake.load(lake.lake(Map.of()).table(name, new TableId("..", "../x")), PEOPLE, people(0, 1));
    assertThat(lake.storedFiles()).hasSize(1);
  }

  @Test
  void reloadKeepsIdentityPropertiesAndFieldIds() {
    lake.load(lake.table(), PEOPLE, people(0, 1));
    Table before = lake.iceberg();
    before.updateProperties().set("owner", "sales").commit();
    TableSchema next = keyed(optional("name", LakeType.STRING), required("id", LakeType.DATE));
    lake.load(lake.table(), next, List.of());
    Table after = lake.iceberg();
    assertThat(after.uuid()).isEqualTo(before.uuid());
    assertThat(after.properties()).containsEntry("owner", "sales");
    assertThat(after.schema().columns()).extracting(NestedField::fieldId).containsExactly(2, 3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"zstd", "snappy", "gzip", "uncompressed"})
  void metricsAndBoundsAreRight(String codec) throws IOException {
    TableSchema schema = keyed(required("text", LakeType.STRING), optional("x", LakeType.DOUBLE));
    String longest = "z".repeat(5000);
    lake.load(
        lake.table(
            Map.of("iceberg.tables.auto-create-props.write.parquet.compression-codec", codec)),
        schema,
        List.of(cells("a", Double.NaN), cells("b", -1.5), cells("c", null), cells(longest, 2.5)));
    DataFile file = lake.tasks().get(0).file();
    assertThat(file.fileSizeInBytes()).isEqualTo(Files.size(lake.storedFiles().get(0)));
    assertThat(file.nanValueCounts()).isEqualTo(Map.of(2, 1L));
    assertThat(file.nullValueCounts()).isEqualTo(Map.of(1, 0L, 2, 1L));
    assertThat(file.lowerBounds().get(2))
        .isEqualTo(Conversions.toByteBuffer(Types.DoubleType.get(), -1.5));
    assertThat(file.upperBounds().get(2))
        .isEqualTo(Conversions.toByteBuffer(Types.DoubleType.get(), 2.5));
    for (var filter : List.of(Expressions.equal("text", longest), Expressions.isNaN("x"))) {
      try (var found = IcebergGenerics.read(lake.iceberg()).where(filter).build()) {
        assertThat(found).hasSize(1);
      }
    }
  }

  @Test
  void rollsFilesBySizeAndIndexesOnlyThoseThatMayHoldAKey() {
    TableSchema schema = keyed(required("id", LakeType.INT), optional("noise", LakeType.BINARY));
    Random random = new Random(1);
    List<Object[]> rows = new ArrayList<>();
    for (int id = 0; id < 4000; id++) {
      byte[] noise = new byte[1024];
      random.nextBytes(noise);
      // Keys that are close together would need no entries.
      rows.add(cells(1000 * id, noise));
    }
    LakeTable table = lake.table(Map.of("loader.file.size.mb", "1"));
    lake.load(table, schema, rows);
    assertThat(lake.tasks()).hasSize(4).allMatch(task -> task.file().fileSizeInBytes() < 1_300_000);
    lake.merge(table, new TestChanges(schema).remove(1, 0).remove(1, 99_999_999));
    assertThat(workBytes()).isBetween(900 * 24L, 1300 * 24L);
    table.close();
    assertThat(workBytes()).isLessThan(100);
  }

  @Test
  void findsKeysThatAreFarLongerThanTheirFileSuggests() {
    TableSchema schema = keyed(required("id", LakeType.STRING));
    List<Object[]> rows = new ArrayList<>();
    for (int id = 0; id < 40_000; id++) {
      rows.add(cells(id + "x".repeat(id / 1000 == 9 ? 5000 : 0)));
    }
    LakeTable table = lake.table(Map.of());
    lake.load(table, schema, rows);
    lake.merge(
        table,
        new TestChanges(schema).remove(1, "7").remove(1, rows.get(9500)[0]).remove(1, "39999"));
    assertThat(lake.rows()).hasSize(39_997);
  }

  private long workBytes() {
    return LakeFixture.filesUnder(lake.workFolder()).stream()
        .mapToLong(f -> f.toFile().length())
        .sum();
  }

  @Test
  void leavesNoChecksumFilesAndFewMetadataFiles() {
    LakeTable table = lake.table();
    lake.load(table, PEOPLE, List.of());
    IntStream.range(0, 12).forEach(i -> lake.merge(table, new TestChanges(PEOPLE)));
    List<String> files =
        LakeFixture.filesUnder(lake.warehouse).stream().map(Path::toString).toList();
    assertThat(files).noneMatch(file -> file.endsWith(".crc"));
    assertThat(files).filteredOn(file -> file.endsWith(".json")).hasSize(11);
  }

  @ParameterizedTest
  @CsvSource({
    "catalog.type,''",
    "catalog.type,hive",
    "catalog.s3.staging-dir,/tmp",
    "catalog.uri,''",
    "catalog.uri,jdbc:nothing://x?password=hunter2",
    "catalog.warehouse,''",
    "catalog.warehouse,relative/path",
    "catalog.warehouse,nothing://bucket",
    "tables.auto-create-props.format-version,1",
    "tables.auto-create-props.write.parquet.compression-codec,lzo"
  })
  void validationNamesTheSetting(String setting, String value) {
    List<ConfigProblem> problems = lake.lake(Map.of("iceberg." + setting, value)).validate();
    assertThat(problems).extracting(ConfigProblem::setting).containsExactly("iceberg." + setting);
    assertThat(problems.toString()).doesNotContain("hunter2");
  }

  @Test
  void validationChangesNothing() {
    assertThat(lake.lake(Map.of()).validate()).isEmpty();
    assertThat(lake.warehouse).doesNotExist();
  }
}
