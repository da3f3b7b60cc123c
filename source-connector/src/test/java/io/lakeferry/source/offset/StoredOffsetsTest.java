package io.lakeferry.source.offset;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.lakeferry.common.chunk.ChunkPlan;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.LogPosition;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.page.SyncMode;
import io.lakeferry.source.column.ColumnRulesFingerprint;
import io.lakeferry.source.database.CatalogEvidence;
import io.lakeferry.source.database.ResumePoint;
import io.lakeferry.source.database.SourceColumn;
import io.lakeferry.source.database.TableShape;
import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StoredOffsetsTest {
  private static final TableId ORDERS = new TableId("public", "orders");
  private static final TableOffset TABLE =
      new TableOffset(
          ORDERS,
          TableOffset.Phase.LOADING,
          true,
          true,
          10,
          12,
          LogPosition.of(900),
          11,
          12,
          null,
          0);
  private static final StreamOffset STREAM =
      new StreamOffset(5, "7/shop", 9, new ResumePoint(LogPosition.of(1000), "77"), List.of(TABLE));
  private static final ChunkPlan PLAN =
      new ChunkPlan("next_query", List.of("id"), List.of(List.of("it's")), true);
  private static final TableBaseline BASELINE =
      new TableBaseline(
          11,
          new TableShape(
              "16384",
              List.of(
                  new SourceColumn(
                      new Column("id", LakeType.listOf(LakeType.decimal(9, 2)), false),
                      1,
                      "740",
                      "numeric(9,2)[]",
                      "numeric[]",
                      false)),
              List.of("id"),
              Map.of("16384", "16390"),
              true,
              false),
          "3/4",
          List.of(new Column("gone", LakeType.STRING, true)),
          List.of("", "monday"),
          new ColumnRulesFingerprint("0f", Map.of("id", List.of("id"))),
          CatalogEvidence.NONE,
          List.of(),
          List.of());

  private final Map<Map<String, Object>, Map<String, Object>> store = new HashMap<>();
  private final StoredOffsets offsets = new StoredOffsets(partitions -> store);

  @Test
  void offsetsOfVersion1StayReadable() throws IOException {
    store.putAll(OffsetFixtures.ofVersion(1));
    assertReadsTheSamples();
    assertThat(offsets.baselines(List.of(TABLE)).get(ORDERS).unannounced())
        .as("a column that was dropped and kept")
        .isEmpty();
  }

  @Test
  void offsetsOfVersion2StayReadable() throws IOException {
    store.putAll(OffsetFixtures.ofVersion(2));

    assertThat(offsets.stream().orElseThrow().tables()).containsExactly(TABLE.withTopic(1));
    TableBaseline baseline = offsets.baselines(List.of(TABLE)).get(ORDERS);
    assertThat(baseline.shape().keyUnproved()).isTrue();
    assertThat(baseline.evidence().fingerprint()).isEqualTo("-77");
    assertThat(baseline.unannounced()).containsExactly("gone");
    assertThat(offsets.retiredTopics(List.of("shop_pages_public_old")).values())
        .containsExactly(new TableId("public", "old"));
  }

  @Test
  void offsetsOfVersion3HavePositionsOf128Bits() throws IOException {
    store.putAll(OffsetFixtures.ofVersion(3));

    StreamOffset stream = offsets.stream().orElseThrow();
    assertThat(stream.position()).isEqualTo(new LogPosition(1, 2));
    assertThat(stream.tables().get(0).prev()).isEqualTo(LogPosition.of(-1));
    SourceOffset written = offsets.ofStream(stream);
    for (String field : List.of("position", "table.0")) {
      assertThat(written.value()).containsEntry(field, store.get(written.partition()).get(field));
    }
  }

  @Test
  void aDropThatIsNotYetAnnouncedOutlastsARestart() {
    SourceOffset stored =
        StoredOffsets.ofBaseline(ORDERS, BASELINE.withUnannounced(List.of("gone")));
    store.put(stored.partition(), stored.value());

    assertThat(stored.value().get("baseline")).asString().endsWith(",\"unannounced\":[\"gone\"]}");
    assertThat(offsets.baselines(List.of(TABLE)).get(ORDERS).unannounced()).containsExactly("gone");
    assertThat(StoredOffsets.ofBaseline(ORDERS, BASELINE).value().get("baseline"))
        .asString()
        .doesNotContain("unannounced");
  }

  @Test
  void whatIsWrittenIsFlatAndIsReadBack() {
    for (SourceOffset offset :
        List.of(
            offsets.ofStream(STREAM),
            StoredOffsets.ofBaseline(ORDERS, BASELINE),
            StoredOffsets.ofPlan(ORDERS, 12, PLAN, Optional.empty()),
            StoredOffsets.ofChunk(ORDERS, 12, 1, 500))) {
      assertThat(offset.value().values())
          .allMatch(value -> value instanceof String || value instanceof Long);
      store.put(offset.partition(), offset.value());
    }

    assertReadsTheSamples();
  }

  @Test
  void laterBaselinesLeaveTheOneThatAStoredOffsetNames() {
    for (long later = 0; later < 4; later++) {
      SourceOffset offset =
          StoredOffsets.ofBaseline(
              ORDERS, BASELINE.withId(BASELINE.id() + later, BASELINE.earlierIds()));
      store.put(offset.partition(), offset.value());
    }
    assertThat(offsets.baselines(List.of(TABLE))).isEqualTo(Map.of(ORDERS, BASELINE));

    store.remove(StoredOffsets.ofDeletedBaseline(ORDERS, BASELINE.id()).partition());
    assertThat(offsets.baselines(List.of(TABLE))).isEmpty();
  }

  @Test
  void aBaselineTellsALaterRunWhichOnesToDelete() {
    SourceOffset stored = StoredOffsets.ofBaseline(ORDERS, BASELINE.withId(11, List.of(7L, 9L)));
    store.put(stored.partition(), stored.value());

    assertThat(stored.partition()).containsEntry("baseline", "11");
    assertThat(offsets.baselines(List.of(TABLE)).get(ORDERS).earlierIds()).containsExactly(7L, 9L);
  }

  private void assertReadsTheSamples() {
    assertThat(offsets.stream()).contains(STREAM);
    assertThat(offsets.baselines(List.of(TABLE))).isEqualTo(Map.of(ORDERS, BASELINE));
    assertThat(offsets.plans(List.of(TABLE), Optional.empty())).isEqualTo(Map.of(ORDERS, PLAN));
    assertThat(offsets.done(List.of(new ChunkId(ORDERS, 12, 0), new ChunkId(ORDERS, 12, 1))))
        .containsExactly(new ChunkId(ORDERS, 12, 1));

    TableOffset later =
        new TableOffset(
            ORDERS,
            TableOffset.Phase.LOADING,
            true,
            true,
            10,
            14,
            LogPosition.of(900),
            13,
            12,
            null,
            0);
    assertThat(offsets.baselines(List.of(later))).isEmpty();
    assertThat(offsets.plans(List.of(later), Optional.empty())).isEmpty();
    assertThat(offsets.done(List.of(new ChunkId(ORDERS, 14, 1)))).isEmpty();
  }

  @Test
  void aNewerVersionIsRefused() {
    store.put(offsets.ofStream(null).partition(), Map.of("version", 4L));

    assertThatThrownBy(offsets::stream).hasMessageContainingAll("version 4", "Upgrade");
  }

  @Test
  void theMostTablesAndTheLongestBoundariesFitOneRecord() throws IOException {
    long id = Long.MAX_VALUE;
    List<TableOffset> tables =
        IntStream.range(0, StoredOffsets.MAX_TABLES)
            .mapToObj(
                i ->
                    new TableOffset(
                        new TableId("s".repeat(63), "%063d".formatted(i)),
                        TableOffset.Phase.STREAMING,
                        false,
                        false,
                        id,
                        id,
                        LogPosition.MAX,
                        id,
                        id,
                        null,
                        0))
            .toList();
    String cursor = "c".repeat(PassOffset.MAX_CURSOR_CHARS);
    PassOffset pass = new PassOffset(cursor, cursor, "0123456789abcdef", 1L << 42, "c".repeat(80));
    List<TableOffset> passed =
        tables.stream()
            .limit(StoredOffsets.maxTables(SyncMode.CURSOR))
            .map(
                t ->
                    new TableOffset(
                        t.id(),
                        t.phase(),
                        true,
                        false,
                        id,
                        id,
                        LogPosition.of(id),
                        id,
                        id,
                        pass,
                        0))
            .toList();
    ChunkPlan huge =
        new ChunkPlan(
            "next_query",
            List.of("id"),
            Collections.nCopies(9999, List.of("\"".repeat(500))),
            false);

    for (SourceOffset offset :
        List.of(
            offsets.ofStream(new StreamOffset(id, "db", id, STREAM.point(), tables)),
            offsets.ofStream(StreamOffset.withoutLog(id, "db", passed)),
            StoredOffsets.ofPlan(ORDERS, id, StoredOffsets.storable(huge), Optional.empty()))) {
      assertThat(new ObjectMapper().writeValueAsBytes(offset.value()))
          .hasSizeBetween(100_000, 1_000_000);
    }
  }

  @Test
  void theStoredFormOfAPassStaysReadable() {
    String stored =
        """
        {"id":{"schema":"s","table":"t"},"phase":"LOADING","flowing":true,"asked":false,"base":1,\
        "load":3,"prev":2,"baseline":4,"refreshed":1,\
        "pass":{"cursor":"7","next":"9","interval":"ab","endedAt":5}}""";

    assertThat(StoredOffsets.fromJson(stored, TableOffset.class))
        .isEqualTo(
            new TableOffset(
                new TableId("s", "t"),
                TableOffset.Phase.LOADING,
                true,
                false,
                1,
                3,
                LogPosition.of(2),
                4,
                1,
                new PassOffset("7", "9", "ab", 5, null),
                0));
  }
}
