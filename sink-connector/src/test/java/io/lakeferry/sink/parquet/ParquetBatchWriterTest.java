package io.lakeferry.sink.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.parquet.ParquetPage;
import io.lakeferry.common.parquet.RowGroupEncoder;
import io.lakeferry.common.row.BatchObjects;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.sink.lake.TestRows;
import io.lakeferry.sink.work.MemoryBudget;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.parquet.column.EncodingStats;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.parquet.schema.Type;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

/** Parquet's own reader checks what the encoder wrote. */
class ParquetBatchWriterTest {
  private static final MessageType SCHEMA =
      MessageTypeParser.parseMessageType(
          """
          message t { optional boolean b; optional int32 i; optional int64 l; optional float f;
            optional double d; optional binary s (STRING); }""");
  private static final List<Column> COLUMNS =
      List.of(
          new Column("b", LakeType.BOOLEAN, true),
          new Column("i", LakeType.INT, true),
          new Column("l", LakeType.LONG, true),
          new Column("f", LakeType.FLOAT, true),
          new Column("d", LakeType.DOUBLE, true),
          new Column("s", LakeType.STRING, true));

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8})
  void valuesBoundsAndNullCountsSurviveAnyChangeOfVariety(int seed) throws IOException {
    List<Object[]> rows = stretches(new Random(seed));

    ParquetMetadata footer = write(rows, 100_000);

    assertThat(read()).isEqualTo(rows.stream().map(Arrays::asList).toList());
    int first = 0;
    for (BlockMetaData group : footer.getBlocks()) {
      List<Object[]> part = rows.subList(first, first + (int) group.getRowCount());
      first += part.size();
      for (int column = 0; column < COLUMNS.size(); column++) {
        assertStatistics(group.getColumns().get(column).getStatistics(), part, column);
      }
    }
  }

  @Test
  void aRowGroupOfALargerWorkerIsReadInSlices() throws IOException {
    List<Object[]> rows = stretches(new Random(1));
    ParquetMetadata footer = write(rows, 100_000_000);
    assertThat(footer.getBlocks()).hasSize(1);
    long allowance = footer.getBlocks().get(0).getCompressedSize() / 2;
    TableSchema schema = new TableSchema(COLUMNS, List.of());
    List<ParquetCellReader.Wanted> wanted =
        COLUMNS.stream().map(c -> new ParquetCellReader.Wanted(c.name(), c.type())).toList();
    List<List<Object>> found = new ArrayList<>();

    new MemoryBudget(12 * allowance)
        .run(
            "t",
            allowance,
            () -> {
              try (ParquetCellReader file =
                  new ParquetCellReader(
                      new LocalInputFile(folder.resolve("t")), wanted, Type::getName)) {
                file.read(
                    RoaringBitmap.bitmapOfRange(0, rows.size()),
                    (position, cells) ->
                        found.add(
                            Arrays.asList(new CellReader(cells.toByteArray()).readRow(schema))));
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            });

    assertThat(found.equals(rows.stream().map(Arrays::asList).toList())).isTrue();
  }

  /** The row groups are too large to end, but the smaller size ends pages by their bytes. */
  @ParameterizedTest
  @CsvSource({"1,2000000", "2,2000000", "3,2000000", "4,100000000", "5,100000000"})
  void batchesMakeTheSameFileAsRows(int seed, long groupBytes) throws IOException {
    Random random = new Random(seed);
    List<Object[]> rows = stretches(random);
    write(rows, groupBytes);
    Path byRow = Files.move(folder.resolve("t"), folder.resolve("by row"));

    try (ParquetBatchWriter file = writer(SCHEMA, COLUMNS, groupBytes)) {
      for (int first = 0; first < rows.size(); ) {
        int end = Math.min(rows.size(), first + 1 + random.nextInt(6000));
        TableSchema schema = new TableSchema(COLUMNS, List.of());
        file.write(0, TestRows.paged(schema, rows.subList(first, end)));
        first = end;
      }
      file.finish(Map.of());
    }

    assertThat(folder.resolve("t")).hasSameBinaryContentAs(byRow);
  }

  private static List<Object[]> stretches(Random random) {
    List<Object[]> rows = new ArrayList<>();
    for (int stretch = 0; stretch < 8; stretch++) {
      long variety = 1L << (random.nextInt(3) == 0 ? random.nextInt(62) : random.nextInt(8));
      double nulls = List.of(0.0, 0.0, 0.02, 0.6, 1.0).get(random.nextInt(5));
      for (int i = random.nextInt(9000); i > 0; i--) {
        Object[] row = row(random.nextLong(variety) - variety / 2);
        Arrays.setAll(row, column -> random.nextDouble() < nulls ? null : row[column]);
        rows.add(row);
      }
    }
    return rows;
  }

  @Test
  void aDictionaryIsUsedWhileItSavesSpace() throws IOException {
    LongFunction<Object[]> turningUnique = n -> row(n < 5000 ? n % 7 : n);

    assertThat(encodings(n -> row(n % 7))).containsOnly("dictionary");
    assertThat(encodings(ParquetBatchWriterTest::row)).containsOnly("plain");
    assertThat(encodings(turningUnique)).containsOnly("both");
  }

  @Test
  void textMayOutgrowItsShareOfTheDictionariesInEveryRowGroup() {
    List<Column> columns = new ArrayList<>(COLUMNS);
    IntStream.range(0, 20).forEach(i -> columns.add(new Column("n" + i, LakeType.LONG, true)));
    TableSchema schema = new TableSchema(columns, List.of());
    ColumnBatch batch = new ColumnBatch(schema);
    new Random(1)
        .ints(40_000, 0, 5000)
        .forEach(
            n -> {
              batch.column(5).appendString("%060d".formatted(n));
              batch.endRow();
            });

    try (RowGroupEncoder encoder = new RowGroupEncoder(schema, 16 << 20)) {
      for (int group = 0; group < 10; group++) {
        encoder.add(batch);
        assertThat(encoder.take().columns().get(5).pages())
            .extracting(ParquetPage::content)
            .doesNotContain(ParquetPage.Content.PLAIN);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void aScanGivesWhatParquetsReaderDoesAndNullForAMissingColumn(int seed) throws IOException {
    write(stretches(new Random(seed)), 100_000);
    List<ParquetCellReader.Wanted> wanted =
        new ArrayList<>(List.of(new ParquetCellReader.Wanted("missing", LakeType.STRING)));
    COLUMNS.forEach(
        column -> wanted.add(new ParquetCellReader.Wanted(column.name(), column.type())));
    List<List<Object>> found = new ArrayList<>();

    try (ParquetCellReader file =
        new ParquetCellReader(new LocalInputFile(folder.resolve("t")), wanted, Type::getName)) {
      boolean whole =
          file.scan(
              0,
              (batch, first) -> {
                assertThat(first).isEqualTo(found.size());
                assertThat(batch.column(0).countValues(0, batch.size())).isZero();
                IntStream.range(0, batch.size())
                    .forEach(
                        row ->
                            found.add(
                                Arrays.asList(BatchObjects.getRow(batch, row))
                                    .subList(1, wanted.size())));
              });
      assertThat(whole).isTrue();
    }

    assertThat(found.equals(read())).isTrue();
  }

  @Test
  void aFloatColumnThatHasBeenWidenedIsNotScanned() throws IOException {
    write(List.<Object[]>of(row(1)), 100_000);

    try (ParquetCellReader file =
        new ParquetCellReader(
            new LocalInputFile(folder.resolve("t")),
            List.of(new ParquetCellReader.Wanted("f", LakeType.DOUBLE)),
            Type::getName)) {
      assertThat(file.scan(0, (batch, first) -> {})).isFalse();
    }
  }

  /** All of a file's columns share one decompressor of that codec. */
  @Test
  void theDictionariesOfManyGzippedRowGroupsAreScanned() throws IOException {
    Random random = new Random(1);
    TableSchema schema = new TableSchema(COLUMNS, List.of());
    long rows = 0;
    try (ParquetBatchWriter file =
        new ParquetBatchWriter(
            new LocalOutputFile(folder.resolve("t")).createOrOverwrite(0),
            SCHEMA,
            COLUMNS,
            new ParquetOptions("t", CompressionCodecName.GZIP, 1, 200_000))) {
      for (int group = 0; group < 200; group++) {
        List<Object[]> some =
            random.longs(3500 + group * 3, 0, 250).mapToObj(ParquetBatchWriterTest::row).toList();
        file.write(0, TestRows.paged(schema, some));
        rows += some.size();
      }
      file.finish(Map.of());
    }
    AtomicLong scanned = new AtomicLong();

    try (ParquetCellReader file =
        new ParquetCellReader(
            new LocalInputFile(folder.resolve("t")),
            COLUMNS.stream().map(c -> new ParquetCellReader.Wanted(c.name(), c.type())).toList(),
            Type::getName)) {
      file.scan(
          0, (batch, first) -> scanned.addAndGet(batch.column(5).countValues(0, batch.size())));
    }

    assertThat(scanned).hasValue(rows);
  }

  /** The longer text does not fit the dictionary. */
  @ParameterizedTest
  @ValueSource(ints = {0, 100, 3000})
  void pairsReadAsIfWrittenRowByRow(int textLength) throws IOException {
    MessageType schema =
        MessageTypeParser.parseMessageType(
            "message t { required binary s (STRING); required int64 l; }");
    List<Column> columns =
        List.of(new Column("s", LakeType.STRING, false), new Column("l", LakeType.LONG, false));
    String text = "x".repeat(textLength);
    List<List<Object>> expected = new ArrayList<>();
    try (ParquetBatchWriter file = writer(schema, columns, 10_000)) {
      for (int count : List.of(1, 7, 4000, 8, 3001)) {
        int[] numbers = new Random(count).ints(count + 5).toArray();
        file.writePairs(text.getBytes(StandardCharsets.UTF_8), numbers, count);
        Arrays.stream(numbers, 0, count).forEach(n -> expected.add(List.of(text, (long) n)));
      }
      assertThat(file.finish(Map.of()).getBlocks()).hasSizeGreaterThan(1);
    }

    assertThat(read()).isEqualTo(expected);
  }

  private List<String> encodings(LongFunction<Object[]> row) throws IOException {
    return write(LongStream.range(0, 20_000).mapToObj(row).toList(), 300_000)
        .getBlocks()
        .get(0)
        .getColumns()
        .stream()
        .skip(1)
        .map(ColumnChunkMetaData::getEncodingStats)
        .map(ParquetBatchWriterTest::describe)
        .toList();
  }

  private static String describe(EncodingStats pages) {
    if (!pages.hasDictionaryPages()) {
      return "plain";
    }
    return pages.hasNonDictionaryEncodedPages() ? "both" : "dictionary";
  }

  private static Object[] row(long n) {
    return new Object[] {
      n % 3 == 0, (int) n, n, n + 0.5f, n + 0.25, n == 0 ? "" : Long.toString(n)
    };
  }

  private static void assertStatistics(Statistics<?> statistics, List<Object[]> rows, int column) {
    List<Object> values =
        rows.stream().map(row -> row[column]).filter(Objects::nonNull).sorted().toList();
    assertThat(statistics.getNumNulls()).isEqualTo(rows.size() - values.size());
    assertThat(statistics.hasNonNullValue()).isEqualTo(!values.isEmpty());
    if (!values.isEmpty()) {
      assertThat(plain(statistics.genericGetMin())).isEqualTo(values.get(0));
      assertThat(plain(statistics.genericGetMax())).isEqualTo(values.get(values.size() - 1));
    }
  }

  private static Object plain(Object bound) {
    return bound instanceof Binary text ? text.toStringUsingUTF8() : bound;
  }

  private ParquetMetadata write(List<Object[]> rows, long groupBytes) throws IOException {
    try (ParquetBatchWriter file = writer(SCHEMA, COLUMNS, groupBytes)) {
      for (Object[] row : rows) {
        file.write(0, TestRows.block(new TableSchema(COLUMNS, List.of()), List.<Object[]>of(row)));
      }
      return file.finish(Map.of());
    }
  }

  private ParquetBatchWriter writer(MessageType schema, List<Column> columns, long groupBytes)
      throws IOException {
    return new ParquetBatchWriter(
        new LocalOutputFile(folder.resolve("t")).createOrOverwrite(0),
        schema,
        columns,
        new ParquetOptions("t", CompressionCodecName.ZSTD, 1, groupBytes));
  }

  private List<List<Object>> read() throws IOException {
    List<List<Object>> rows = new ArrayList<>();
    try (ParquetFileReader file = ParquetFileReader.open(new LocalInputFile(folder.resolve("t")))) {
      MessageType schema = file.getFileMetaData().getSchema();
      for (PageReadStore pages = file.readNextRowGroup();
          pages != null;
          pages = file.readNextRowGroup()) {
        RecordReader<Group> records =
            new ColumnIOFactory()
                .getColumnIO(schema)
                .getRecordReader(pages, new GroupRecordConverter(schema));
        for (long i = 0; i < pages.getRowCount(); i++) {
          Group record = records.read();
          rows.add(
              IntStream.range(0, schema.getFieldCount())
                  .mapToObj(column -> value(record, column))
                  .toList());
        }
      }
    }
    return rows;
  }

  private static Object value(Group record, int column) {
    if (record.getFieldRepetitionCount(column) == 0) {
      return null;
    }
    return switch (record.getType().getType(column).asPrimitiveType().getPrimitiveTypeName()) {
      case BOOLEAN -> record.getBoolean(column, 0);
      case INT32 -> record.getInteger(column, 0);
      case INT64 -> record.getLong(column, 0);
      case FLOAT -> record.getFloat(column, 0);
      case DOUBLE -> record.getDouble(column, 0);
      default -> record.getString(column, 0);
    };
  }
}
