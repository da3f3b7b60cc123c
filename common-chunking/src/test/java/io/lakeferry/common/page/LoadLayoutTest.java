package io.lakeferry.common.page;

import static io.lakeferry.common.page.Payload.Layout.CELLS;
import static io.lakeferry.common.page.Payload.Layout.ROW_GROUP;
import static io.lakeferry.common.page.Payload.Layout.STRIPS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.FieldKind;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.parquet.Zstandard;
import io.lakeferry.common.row.BatchCells;
import io.lakeferry.common.row.BatchObjects;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.MalformedDataException;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Loaded rows on their way through row groups, cells and the strips of earlier releases. */
class LoadLayoutTest {
  private static final TableSchema NUMBERS = schemaOf(LakeType.LONG);
  private static final TableSchema DOCUMENTS = schemaOf(LakeType.FIELDS);

  /** The fixture of version 1 was written from these, so they must not change. */
  private static final TableSchema STORED =
      schemaOf(
          LakeType.LONG,
          LakeType.BOOLEAN,
          LakeType.decimal(18, 2),
          LakeType.decimal(19, 2),
          LakeType.TIMESTAMP,
          LakeType.DOUBLE,
          LakeType.listOf(LakeType.STRING),
          LakeType.FIELDS);

  private static final List<Object[]> STORED_ROWS =
      List.of(
          new Object[] {
            -7L, true, price(-1234), price(5), 2_000_000L, 0.5, List.of("é"), field("a", 1)
          },
          new Object[] {70_000L, null, null, null, 9_000_000L, null, null, null},
          new Object[] {0L, false, price(99), null, null, 1e100, List.of(), field("b\0c", 2)});

  @Property(seed = "1", tries = 500)
  void rowsOfAnyTypesComeBackByteForByte(@ForAll long seed) {
    RandomRows random = new RandomRows(seed);
    TableSchema schema = random.schema();
    int count = 1 + Math.floorMod(seed, 300);

    assertThat(roundTrip(schema, count, i -> random.row(schema)).layout()).isEqualTo(ROW_GROUP);
  }

  @Property(seed = "2", tries = 500)
  void numbersOfAnyRangeAndStepComeBack(@ForAll long seed) {
    Random random = new Random(seed);
    long step = List.of(1L, 1000L, 1_000_000L, 1_000_000_000L).get(random.nextInt(4));
    long base = random.nextLong() >> random.nextInt(64);
    int shift = random.nextInt(64);

    roundTrip(NUMBERS, 5, i -> new Object[] {(base + (random.nextLong() >> shift)) / step * step});
  }

  @Test
  void theWidestRangeAndAColumnOfNullsComeBack() {
    roundTrip(NUMBERS, 2, i -> new Object[] {i == 0 ? Long.MIN_VALUE : Long.MAX_VALUE});
    roundTrip(NUMBERS, 9, i -> new Object[1]);
  }

  @Property(seed = "3", tries = 300)
  void documentsKeepTheirFieldsInOrderWithRepeatsAndAnyKinds(@ForAll long seed) {
    Random random = new Random(seed);
    TableSchema two = schemaOf(LakeType.FIELDS, LakeType.FIELDS);

    Payload payload = roundTrip(two, 20, i -> new Object[] {document(random), document(random)});
    assertThat(payload.count()).isEqualTo(20);
  }

  void documentsWhoseNamesAllDifferStayRows() {
    assertThat(roundTrip(DOCUMENTS, 800, i -> new Object[] {field("f" + i % 100, i)}).layout())
        .isEqualTo(ROW_GROUP);
    assertThat(roundTrip(DOCUMENTS, 500, i -> new Object[] {field("f" + i, i)}).layout())
        .isEqualTo(CELLS);
  }

  @Test
  void aRowGroupEndsBeforeItHasTooManyFields() {
    assertThat(cut(DOCUMENTS, 30_000, i -> new Object[] {field("f" + i / 10, i)}))
        .filteredOn(payload -> payload.layout() == ROW_GROUP && payload.layoutBytes() == 0)
        .hasSizeGreaterThan(2);
  }

  @Test
  void aRowGroupNamesEachFieldOnce() {
    assertThat(roundTrip(DOCUMENTS, 1000, i -> new Object[] {field("n".repeat(100), i)}).size())
        .isLessThan(2200);
  }

  @Property(seed = "6", tries = 8)
  void longColumnsComeBackThroughManyPagesAndDictionaries(@ForAll long seed) {
    RandomRows random = new RandomRows(seed);
    TableSchema schema = random.schema();
    List<Object[]> usual = Stream.generate(() -> random.row(schema)).limit(50).toList();
    // The first pages fit a dictionary, and the last ones outgrow it.
    List<Payload> payloads =
        cut(schema, 45_000, 700, i -> i < 25_000 ? usual.get(i * 7 % 50) : random.row(schema));
    assertThat(payloads).hasSizeGreaterThan(64).allMatch(payload -> payload.count() <= 700);
  }

  @Test
  void aRowGroupWithAPieceMissingOrWithoutItsEndIsRefused() {
    List<Payload> pieces = cut(NUMBERS, 30, 10, i -> new Object[] {(long) i});
    PayloadJoiner joiner = new PayloadJoiner();
    joiner.addRows(pieces.get(0), elements -> {}, rows -> {});
    assertThatThrownBy(joiner::checkGroupEnded).hasMessageContaining("no end");
    assertThatThrownBy(() -> joiner.addRows(pieces.get(2), elements -> {}, rows -> {}))
        .hasMessageContaining("does not continue");
  }

  @Test
  void damagedRowGroupsAreReadOrRefused() {
    byte[] sound = roundTrip(STORED, 30, i -> STORED_ROWS.get(i % 3)).compressed();
    Random random = new Random(4);
    int refused = 0;
    for (int i = 0; i < 30_000; i++) {
      byte[] bytes = PageFuzzTest.mutated(sound, random);
      try {
        cellsOf(new Payload(STORED, ROW_GROUP, 30, bytes.length, 0, bytes));
      } catch (MalformedDataException e) {
        refused++;
      }
    }
    assertThat(refused).isBetween(10_000, 29_900);
  }

  @Property(seed = "5", tries = 12)
  void rowsKeepTheirOrderWhenTheLayoutChanges(@ForAll long seed) {
    RandomRows random = new RandomRows(seed);
    TableSchema schema = schemaOf(LakeType.FIELDS, LakeType.BINARY);
    int turn = 3500 + Math.floorMod(seed, 2000);
    IntFunction<Object[]> later =
        List.<IntFunction<Object[]>>of(
                i -> new Object[] {null, random.bytes(2000)},
                i -> new Object[] {field("n".repeat(900) + i, i), null},
                i -> new Object[] {null, random.bytes(i == turn ? 700_000 : 1000)})
            .get(Math.floorMod(seed, 3));

    List<Payload> payloads =
        cut(
            schema,
            turn + 2000,
            i -> i < turn ? new Object[] {field("n".repeat(200), i), null} : later.apply(i));

    assertThat(payloads)
        .hasSizeGreaterThan(1)
        .allMatch(payload -> payload.compressed().length <= Zstd.compressBound(Payload.MAX_BYTES));
  }

  @ParameterizedTest
  @CsvSource({"columns-v1, 1, STRIPS", "row-group-v2, 2, ROW_GROUP"})
  void aStoredPayloadStaysReadable(String fixture, int version, Payload.Layout layout)
      throws IOException {
    Payload payload = stored(fixture, version);
    assertThat(payload.layout()).isEqualTo(layout);
    assertThat(cellsOf(payload))
        .isEqualTo(encode(STORED, payload.count(), i -> STORED_ROWS.get(i % 3)));
  }

  private Payload stored(String fixture, int version) throws IOException {
    try (InputStream text = getClass().getResourceAsStream("/" + fixture + ".base64")) {
      return Payload.read(
          STORED, new CellReader(Base64.getMimeDecoder().decode(text.readAllBytes())), version);
    }
  }

  private static byte[] cellsOf(Payload payload) {
    CellWriter cells = new CellWriter();
    new PayloadJoiner()
        .addRows(
            payload, elements -> {}, rows -> BatchCells.writeRows(rows, 0, rows.size(), cells));
    return cells.toByteArray();
  }

  @Test
  void damagedStripsAreReadOrRefused() throws IOException {
    Payload sound = stored("columns-v1", 1);
    byte[] strips = Zstandard.expand(sound.compressed(), sound.layoutBytes());
    Random random = new Random(4);
    int refused = 0;
    for (int i = 0; i < 50_000; i++) {
      try {
        BatchCells.writeRows(
            StripReader.read(STORED, 3, PageFuzzTest.mutated(strips, random)),
            0,
            3,
            new CellWriter());
      } catch (MalformedDataException e) {
        refused++;
      }
    }

    assertThat(refused).isBetween(10_000, 49_000);
  }

  @Test
  void aFewBytesCannotAskForMuchMemory() {
    assertThatThrownBy(() -> StripReader.read(DOCUMENTS, 1000, sameFields(1, 600)))
        .hasMessageContaining("more than 600000 cells");
    assertThat(StripReader.read(DOCUMENTS, 1, sameFields(1, 1000)).size()).isOne();
    assertThatThrownBy(() -> StripReader.read(DOCUMENTS, 1, sameFields(1, 1001)))
        .hasMessageContaining("more than 1000 fields");
    assertThatThrownBy(() -> StripReader.read(DOCUMENTS, 1000, sameFields(500_000, 1)))
        .hasMessageContaining("larger than any page's");
    assertThatThrownBy(() -> new Payload(NUMBERS, STRIPS, 1, 1, Integer.MAX_VALUE, new byte[0]))
        .isInstanceOf(MalformedDataException.class);
  }

  @Test
  void columnsCannotEndALargeRow() {
    PayloadJoiner joiner = new PayloadJoiner();
    joiner.add(Payload.of(NUMBERS, 0, new byte[1], 0, 1));
    Payload columns = roundTrip(NUMBERS, 1, i -> new Object[] {1L});

    assertThatThrownBy(() -> joiner.addRows(columns, elements -> {}, rows -> {}))
        .isInstanceOf(MalformedDataException.class);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 4})
  void rowsThatAreMoreOrFewerThanStatedAreRefused(int stated) {
    byte[] three = encode(NUMBERS, 3, i -> new Object[] {1L});
    Payload wrong = Payload.of(NUMBERS, stated, three, 0, three.length);

    assertThatThrownBy(() -> new PayloadJoiner().addRows(wrong, elements -> {}, rows -> {}))
        .isInstanceOf(MalformedDataException.class);
  }

  @Test
  void aDecimalFarPastItsPrecisionTravelsInARow() {
    IntFunction<Object[]> prices = i -> new Object[] {i == 1 ? BigDecimal.TEN.pow(30) : price(i)};

    assertThat(roundTrip(schemaOf(LakeType.decimal(18, 2)), 3, prices).layout()).isEqualTo(CELLS);
  }

  /** The strips of any number of equal documents. */
  private static byte[] sameFields(int pathBytes, int fields) {
    CellWriter out = new CellWriter();
    out.writeBoolean(false);
    out.writeInt(fields);
    for (int i = 0; i < fields; i++) {
      out.writeBytes(new byte[pathBytes]);
      out.writeFieldKind(FieldKind.LONG);
      out.writeRaw(new byte[] {0, 2, 0, 0}, 0, 4);
    }
    return out.toByteArray();
  }

  private static Payload roundTrip(TableSchema schema, int count, IntFunction<Object[]> rows) {
    List<Payload> payloads = cut(schema, count, rows);
    assertThat(payloads).hasSize(1);
    return payloads.get(0);
  }

  /** Checks that the payloads, once stored, hold exactly these rows. */
  private static List<Payload> cut(TableSchema schema, int count, IntFunction<Object[]> rows) {
    return cut(schema, count, count, rows);
  }

  private static List<Payload> cut(
      TableSchema schema, int count, int pageSize, IntFunction<Object[]> rows) {
    CellWriter expected = new CellWriter();
    CellWriter stored = new CellWriter();
    try (PayloadCutter cutter =
        new PayloadCutter(
            SamplePages.TABLE, schema, pageSize, ROW_GROUP, full -> full.write(stored), () -> {})) {
      for (int i = 0; i < count; i++) {
        Object[] row = rows.apply(i);
        expected.writeRow(schema, row);
        BatchObjects.appendValues(cutter.batch(), row);
        cutter.endRow();
      }
      cutter.take().write(stored);
    }

    List<Payload> payloads = new ArrayList<>();
    CellWriter found = new CellWriter();
    PayloadJoiner joiner = new PayloadJoiner();
    for (CellReader in = new CellReader(stored.toByteArray()); in.remaining() > 0; ) {
      Payload payload = Payload.read(schema, in, PageCodec.VERSION);
      payloads.add(payload);
      joiner.addRows(
          payload, elements -> {}, batch -> BatchCells.writeRows(batch, 0, batch.size(), found));
    }
    assertThat(Arrays.mismatch(found.toByteArray(), expected.toByteArray())).isEqualTo(-1);

    assertThat(payloads.stream().mapToInt(Payload::count).sum()).isEqualTo(count);
    return payloads;
  }

  private static byte[] encode(TableSchema schema, int count, IntFunction<Object[]> rows) {
    CellWriter out = new CellWriter();
    IntStream.range(0, count).forEach(i -> out.writeRow(schema, rows.apply(i)));
    return out.toByteArray();
  }

  private static byte[] document(Random random) {
    if (random.nextInt(8) == 0) {
      return null;
    }
    RandomRows values = new RandomRows(random.nextLong());
    CellWriter out = new CellWriter();
    for (int left = random.nextInt(6); left > 0; left--) {
      FieldKind kind = FieldKind.values()[random.nextInt(FieldKind.values().length)];
      out.writeString("a".repeat(random.nextInt(3)));
      out.writeFieldKind(kind);
      out.writeValue(
          kind.lakeType(),
          Stream.generate(() -> values.row(schemaOf(kind.lakeType())))
              .filter(row -> row[0] != null)
              .findFirst()
              .orElseThrow()[0]);
    }
    return out.toByteArray();
  }

  private static byte[] field(String path, long value) {
    CellWriter out = new CellWriter();
    out.writeString(path);
    out.writeFieldKind(FieldKind.LONG);
    out.writeLong(value);
    return out.toByteArray();
  }

  private static BigDecimal price(long cents) {
    return BigDecimal.valueOf(cents, 2);
  }

  private static TableSchema schemaOf(LakeType... types) {
    return new TableSchema(
        IntStream.range(0, types.length)
            .mapToObj(i -> new Column("c" + i, types[i], true))
            .toList(),
        List.of());
  }
}
