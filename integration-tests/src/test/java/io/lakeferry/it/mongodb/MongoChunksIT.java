package io.lakeferry.it.mongodb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mongodb.client.MongoCollection;
import io.lakeferry.common.chunk.ChunkPlan;
import io.lakeferry.it.SharedMongo;
import io.lakeferry.source.database.ShapeChangedException;
import io.lakeferry.source.database.TableShape;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonObjectId;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.bson.types.ObjectId;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every strategy covers every document once, whatever its _id and its kind of collection. */
class MongoChunksIT {
  private static final String PADDING = "x".repeat(1000);
  private static final List<String> ODD_IDS =
      List.of(
          "null",
          "true",
          "false",
          "1.5",
          "{$numberDouble: 'NaN'}",
          "{$minKey: 1}",
          "{$maxKey: 1}",
          "{$numberDecimal: '2.50'}",
          "{$date: '2020-01-01T00:00:00Z'}",
          "{$timestamp: {t: 5, i: 1}}",
          "{$uuid: '00112233-4455-6677-8899-aabbccddeeff'}",
          "{}",
          "''",
          "'7'",
          "'true'");

  private final MongoRig rig = new MongoRig(SharedMongo.server());

  @AfterEach
  void close() {
    rig.close();
  }

  private static BsonDocument document(BsonValue id) {
    return new BsonDocument("_id", id).append("padding", new BsonString(PADDING));
  }

  private static BsonObjectId madeAt(long seconds, int serial) {
    return new BsonObjectId(new ObjectId("%08x%016x".formatted(seconds, serial)));
  }

  private int fillWithEveryKindOfId(MongoCollection<BsonDocument> collection) {
    List<BsonValue> ids = new ArrayList<>(BsonArray.parse(ODD_IDS.toString()));
    for (int i = 0; i < 400; i++) {
      ids.add(new BsonInt32(i));
      ids.add(new BsonString((i % 2 == 0 ? "a" : "B") + i));
      ids.add(madeAt(1_700_000_000 + 60 * i, i));
      ids.add(new BsonDocument("part", new BsonString((i % 2 == 0 ? "a" : "B") + i)));
    }
    collection.insertMany(ids.stream().map(MongoChunksIT::document).toList());
    return ids.size();
  }

  private List<Integer> sizes(String name, ChunkPlan plan) {
    return rig.chunks(name, rig.shape(name), plan).stream().map(List::size).toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{}",
        "{collation: {locale: 'en', strength: 2, numericOrdering: true}}",
        "{capped: true, size: 10000000}",
        "{clusteredIndex: {key: {_id: 1}, unique: true}}",
        "{clusteredIndex: {key: {_id: 1}, unique: true}, collation: {locale: 'en', strength: 2}}"
      })
  void everyStrategyCoversEveryDocumentOnce(String options) {
    int count = fillWithEveryKindOfId(rig.create("c", options));
    for (String strategy : List.of("auto", "split_vector", "bucket_auto", "timestamp")) {
      ChunkPlan plan = rig.set("chunk.strategy", strategy).set("chunk.size.rows", 200).plan("c");

      assertThat(plan.size()).as(strategy).isBetween(7, 11);
      assertThat(
              rig.chunks("c", rig.shape("c"), plan).stream()
                  .flatMap(List::stream)
                  .map(row -> row[0]))
          .as(strategy)
          .hasSize(count)
          .doesNotHaveDuplicates();
    }
  }

  @Test
  void splitVectorFallsBackForAUserWhoMayNotRunIt() {
    int count = fillWithEveryKindOfId(rig.collection("c"));
    rig.set("chunk.strategy", "split_vector").set("chunk.size.rows", 200);
    assertThat(rig.plan("c").strategy()).isEqualTo("split_vector");

    ChunkPlan plan = rig.asLeastPrivileged().plan("c");

    assertThat(plan.strategy()).isEqualTo("bucket_auto");
    assertThat(sizes("c", plan)).allMatch(size -> size <= 200);
    assertThat(rig.load("c")).hasSize(count);
  }

  @Test
  void chunksFollowTheReadersAndTheSizeLimit() {
    BsonString large = new BsonString("x".repeat(100_000));
    rig.collection("c")
        .insertMany(IntStream.range(0, 360).mapToObj(i -> new BsonDocument("v", large)).toList());
    rig.set("extract.parallelism", 1);

    assertThat(rig.set("chunk.strategy", "split_vector").plan("c").size()).isOne();
    assertThat(rig.set("chunk.count.factor", 8).plan("c").size()).isBetween(7, 9);
    assertThat(rig.set("chunk.strategy", "bucket_auto").plan("c").size()).isEqualTo(8);
    for (String strategy : List.of("split_vector", "bucket_auto")) {
      ChunkPlan plan = rig.set("chunk.strategy", strategy).set("chunk.size.mb", 2).plan("c");
      assertThat(sizes("c", plan)).allMatch(size -> size <= 22);
    }
  }

  @Test
  void timeRangesFollowDensityAndAreNeitherEmptyNorShort() {
    List<BsonValue> ids = new ArrayList<>(List.of(madeAt(1, 0), madeAt(0xfffffff0L, 0)));
    IntStream.range(0, 900).forEach(i -> ids.add(madeAt(1_700_000_000 + i / 30, i)));
    rig.collection("c").insertMany(ids.stream().map(MongoChunksIT::document).toList());

    ChunkPlan plan = rig.set("chunk.strategy", "timestamp").set("chunk.size.rows", 10).plan("c");

    assertThat(plan.strategy()).isEqualTo("timestamp");
    assertThat(sizes("c", plan)).containsExactly(1, 300, 300, 301);
  }

  @ParameterizedTest
  @ValueSource(strings = {"split_vector", "bucket_auto", "timestamp"})
  void emptyAndTinyCollectionsLoad(String strategy) {
    rig.set("chunk.strategy", strategy).set("chunk.size.rows", 1).create("c", "{}");
    assertThat(rig.load("c")).isEmpty();

    rig.insert("c", "{_id: 1}", "{_id: 2}", "{_id: 1000000000000000}");

    assertThat(rig.plan("c").size()).isEqualTo(3);
    assertThat(rig.load("c")).hasSize(3);
  }

  @Test
  void aCollectionThatIsDroppedOrReplacedEndsItsLoad() {
    rig.insert("c", "{_id: 1}");
    TableShape shape = rig.shape("c");
    ChunkPlan plan = rig.plan("c");

    rig.collection("c").drop();
    assertThatThrownBy(() -> rig.chunks("c", shape, plan))
        .isInstanceOf(ShapeChangedException.class);
    assertThatThrownBy(() -> rig.source().chunks().plan(rig.id("c"), shape))
        .isInstanceOf(ShapeChangedException.class);

    rig.insert("c", "{_id: 1}");
    assertThatThrownBy(() -> rig.chunks("c", shape, plan))
        .isInstanceOf(ShapeChangedException.class);
    assertThat(rig.shape("c").identity()).isNotEqualTo(shape.identity());
  }
}
