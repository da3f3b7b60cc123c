package io.lakeferry.common.page;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakeferry.common.batch.ColumnVector;
import io.lakeferry.common.model.Change;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.LogPosition;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.BatchCells;
import io.lakeferry.common.row.BatchObjects;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.ChangeCodec;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PageCodecTest {
  @Property(seed = "1", tries = 300)
  void rowsSurviveAnyPageSize(
      @ForAll long seed, @ForAll @IntRange(min = 1, max = 20) int pageSize) {
    RandomRows random = new RandomRows(seed);
    TableSchema schema = random.schema();
    List<Object[]> rows = Stream.generate(() -> random.row(schema)).limit(30).toList();

    List<byte[]> pages = cut(schema, pageSize, rows);

    assertThat(pages).hasSize((30 + pageSize - 1) / pageSize);
    assertThat(join(pages))
        .usingRecursiveComparison()
        .withEqualsForType(Float::equals, Float.class)
        .isEqualTo(rows);
  }

  @Property(seed = "2", tries = 500)
  void changesSurvive(@ForAll long seed) {
    RandomRows random = new RandomRows(seed);
    ChangeCodec codec = new ChangeCodec(random.schema());
    Change change = random.change(codec);
    CellWriter out = new CellWriter();
    codec.write(change, out);

    CellReader in = new CellReader(out.toByteArray());
    assertThat(codec.read(in))
        .hasSameClassAs(change)
        .usingRecursiveComparison()
        .withEqualsForType(Float::equals, Float.class)
        .isEqualTo(change);
    assertThat(in.remaining()).isZero();
  }

  @Property(seed = "3")
  void theShortcutForSmallDecimalsWritesTheSameBytes(@ForAll long unscaled) {
    CellWriter fast = new CellWriter();
    fast.writeUnscaled(unscaled);

    assertThat(new CellReader(fast.toByteArray()).readBytes())
        .isEqualTo(BigInteger.valueOf(unscaled).toByteArray());
    ColumnVector read = new ColumnVector(LakeType.decimal(19, 0));
    BatchCells.readValue(fast.reader(), read);
    assertThat(read.getLong(0)).isEqualTo(unscaled);
    assertThat(BatchCells.valueSize(read, 0)).isEqualTo(fast.size());
  }

  @Test
  void largeIncompressibleRowsOfTheWidestTableFitKafkasLimitAfterBase64() {
    List<Column> columns =
        IntStream.range(0, 1600)
            .mapToObj(
                i ->
                    new Column(
                        "%063d".formatted(i),
                        i == 0 ? LakeType.BINARY : LakeType.listOf(LakeType.decimal(38, 10)),
                        true))
            .toList();
    TableSchema schema = new TableSchema(columns, List.of());
    RandomRows random = new RandomRows(4);
    List<Object[]> rows =
        IntStream.of(10, 598_000, 599_999, 3_000_000, 10, 1_198_398)
            .mapToObj(size -> Arrays.copyOf(new Object[] {random.bytes(size)}, 1600))
            .toList();

    List<byte[]> pages = cut(schema, 50_000, rows);

    assertThat(pages).allMatch(page -> Base64.getEncoder().encode(page).length < 1_020_000);
    assertThat(Arrays.deepEquals(join(pages).toArray(), rows.toArray())).isTrue();
  }

  @Test
  void avroItselfReadsARow() throws IOException {
    Schema avro =
        new Schema.Parser()
            .parse(
                """
                {"type": "record", "name": "Row", "fields": [
                  {"name": "id", "type": ["null", "long"]},
                  {"name": "price", "type": ["null", "bytes"]},
                  {"name": "tags", "type": ["null", {"type": "array", "items": ["null", "string"]}]},
                  {"name": "weight", "type": ["null", "double"]}]}
                """);
    CellWriter cells = new CellWriter();
    cells.writeRow(SamplePages.SCHEMA, SamplePages.row());

    GenericRecord row =
        new GenericDatumReader<GenericRecord>(avro)
            .read(null, DecoderFactory.get().binaryDecoder(cells.toByteArray(), null));

    assertThat(row.get("id")).isEqualTo(7L);
    assertThat(row.get("price"))
        .isEqualTo(ByteBuffer.wrap(BigInteger.valueOf(-1234).toByteArray()));
    assertThat(row.get("tags")).hasToString("[é, null]");
    assertThat(row.get("weight")).isEqualTo(1e100);
  }

  @Test
  void aPositionKeepsAllOfIts128Bits() {
    Message end =
        new Message.LoadEnd(new Lineage(1, 2, 3), new LogPosition(-2, 1), LogPosition.of(-1), 2);
    Page page = new Page("origin", SamplePages.TABLE, 1, end);

    assertThat(PageCodec.decode(PageCodec.encode(page))).isEqualTo(page);
  }

  @Test
  void anUnknownExtensionIsSkippedUnlessItsTagSaysThatItMatters() {
    Page page = new Page("origin", SamplePages.TABLE, 1, new Message.Retired(5));

    assertThat(PageCodec.decode(withExtension(page, 2))).isEqualTo(page);
    assertThatThrownBy(() -> PageCodec.decode(withExtension(page, 3)))
        .hasMessageContainingAll("extension 3", "upgrade the sink");
  }

  private static byte[] withExtension(Page page, int tag) {
    byte[] plain = PageCodec.encode(page);
    CellWriter out = new CellWriter();
    out.writeRaw(plain, 0, plain.length - Integer.BYTES);
    out.writeInt(tag);
    out.writeString("from a later source");
    CRC32C crc = new CRC32C();
    crc.update(out.toByteArray());
    return ByteBuffer.allocate(out.size() + Integer.BYTES)
        .put(out.toByteArray())
        .putInt((int) crc.getValue())
        .array();
  }

  @Test
  void anUnknownLayoutOfRowsIsRefusedWithTheRemedy() {
    CellWriter out = new CellWriter();
    out.writeInt(3);
    assertThatThrownBy(
            () ->
                Payload.read(
                    SamplePages.SCHEMA, new CellReader(out.toByteArray()), PageCodec.VERSION))
        .hasMessageContainingAll("layout 3", "upgrade the sink");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void pagesOfEveryVersionStayReadable(int version) throws IOException {
    List<Page> stored;
    try (InputStream fixture = getClass().getResourceAsStream("/pages-v" + version + ".base64")) {
      stored =
          new String(fixture.readAllBytes(), StandardCharsets.US_ASCII)
              .lines()
              .map(Base64.getDecoder()::decode)
              .map(PageCodec::decode)
              .toList();
    }

    assertThat(stored)
        .usingRecursiveComparison()
        .ignoringFields("message.payload.compressed")
        .isEqualTo(SamplePages.all());
    byte[] row = ((Message.ChunkRows) stored.get(1).message()).payload().expand();
    assertThat(new CellReader(row).readRow(SamplePages.SCHEMA)).isEqualTo(SamplePages.row());
    CellReader changes =
        new CellReader(((Message.Changes) stored.get(3).message()).payload().expand());
    assertThat(
            Stream.generate(() -> new ChangeCodec(SamplePages.SCHEMA).read(changes))
                .limit(4)
                .toList())
        .usingRecursiveComparison()
        .isEqualTo(SamplePages.CHANGES);
  }

  @Test
  void aPageIsFoundInEveryFormThatAConverterDelivers() {
    byte[] page = PageCodec.encode(SamplePages.all().get(0));

    assertThat(PageValues.page(PageValues.ofPage(page))).isEqualTo(page);
    assertThat(
            PageValues.page(
                Map.of(PageValues.PAGE_FIELD, Base64.getEncoder().encodeToString(page))))
        .isEqualTo(page);
    assertThat(PageValues.page(Map.of(PageValues.PAGE_FIELD, ByteBuffer.wrap(page, 3, 5))))
        .isEqualTo(Arrays.copyOfRange(page, 3, 8));
    assertThatThrownBy(() -> PageValues.page(Map.of("schema", 1, "payload", 2)))
        .hasMessageContaining("value.converter");
  }

  @Test
  void bareBytesHoldAPageOrAHeartbeatOrWhatJsonConverterWroteOfOne() {
    byte[] page = PageCodec.encode(SamplePages.all().get(0));
    String payload = "{\"lakeferry_page\":\"" + Base64.getEncoder().encodeToString(page) + "\"}";
    String schema = "{\"type\":\"struct\",\"fields\":[{\"field\":\"lakeferry_page\"}]}";
    byte[] wrapped =
        ("{\"schema\":" + schema + ",\"payload\":" + payload + "}")
            .getBytes(StandardCharsets.UTF_8);

    for (byte[] value : List.of(page, wrapped, payload.getBytes(StandardCharsets.UTF_8))) {
      assertThat(PageValues.page(value)).isEqualTo(page);
      assertThat(PageValues.isPage(value)).isTrue();
      assertThat(PageValues.isHeartbeat(value)).isFalse();
    }
    assertThat(PageValues.isHeartbeat(PageValues.bytesOfHeartbeat(1))).isTrue();
    assertThat(
            PageValues.isHeartbeat("{\"lakeferry_heartbeat\":1}".getBytes(StandardCharsets.UTF_8)))
        .isTrue();
    for (String other : List.of("", "LF", "{", "{\"id\":1}")) {
      byte[] value = other.getBytes(StandardCharsets.UTF_8);
      assertThat(PageValues.isHeartbeat(value)).isFalse();
      assertThat(PageValues.isPage(value)).isFalse();
      assertThatThrownBy(() -> PageCodec.decode(PageValues.page(value)))
          .hasMessageContaining("does not begin as a page does");
    }
  }

  @Test
  void tablesWhoseNamesLookAlikeInATopicGetTopicsOfTheirOwn() {
    TopicNames topics = new TopicNames("shop");

    assertThat(topics.pages(new TableId("public", "Order_2")))
        .isEqualTo("shop.pages.public.Order_2");
    assertThat(
            Stream.of("a b", "a.b", "a_b", "aéb", "x".repeat(300), "x".repeat(301))
                .map(name -> topics.pages(new TableId("s", name))))
        .doesNotHaveDuplicates()
        .allMatch(topic -> topic.matches("[A-Za-z0-9._-]{1,249}"));
    assertThat(TopicNames.isHeartbeat(topics.heartbeat())).isTrue();
    assertThat(TopicNames.isHeartbeat(topics.pages(new TableId("public", "heartbeat")))).isFalse();
  }

  private static List<byte[]> cut(TableSchema schema, int pageSize, List<Object[]> rows) {
    List<Payload> payloads = new ArrayList<>();
    PayloadCutter cutter =
        new PayloadCutter(
            SamplePages.TABLE, schema, pageSize, Payload.Layout.CELLS, payloads::add, () -> {});
    for (Object[] row : rows) {
      BatchObjects.appendValues(cutter.batch(), row);
      cutter.endRow();
    }
    payloads.add(cutter.take());
    cutter.close();
    return payloads.stream()
        .map(
            payload ->
                new Message.ChunkRows(
                    1, 0, 1, new UnitPart(1, 0, false), payload, 0, LogPosition.ZERO))
        .map(message -> PageCodec.encode(new Page("origin", SamplePages.TABLE, 1, message)))
        .toList();
  }

  private static List<Object[]> join(List<byte[]> pages) {
    PayloadJoiner joiner = new PayloadJoiner();
    List<Object[]> rows = new ArrayList<>();
    for (byte[] page : pages) {
      joiner.addRows(
          ((Message.ChunkRows) PageCodec.decode(page).message()).payload(),
          elements -> {},
          batch ->
              IntStream.range(0, batch.size())
                  .forEach(i -> rows.add(BatchObjects.getRow(batch, i))));
    }
    return rows;
  }
}
