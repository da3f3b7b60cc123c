package io.lakeferry.it.mongodb;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoCollection;
import io.lakeferry.it.SharedMongo;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Every BSON type gives the documented value, by load and by stream. */
class MongoTypesIT {
  /** Extended JSON, and after an arrow what it becomes, unless it stays that very JSON. */
  private static final String CASES =
      """
      true -> BOOLEAN true
      -2147483648 -> LONG -2147483648
      {"$numberLong":"9223372036854775807"} -> LONG 9223372036854775807
      -0.0 -> DOUBLE -0.0
      {"$numberDouble":"NaN"} -> DOUBLE NaN
      {"$numberDouble":"-Infinity"} -> DOUBLE -Infinity
      {"$numberDecimal":"1.50"} -> DECIMAL 1.50
      {"$numberDecimal":"-1E+6000"} -> DECIMAL -1E+6000
      {"$numberDecimal":"NaN"} -> DECIMAL NaN
      "Zoë 🚢" -> STRING Zoë 🚢
      {"$binary":{"base64":"AP8=","subType":"00"}} -> BINARY 00ff
      {"$uuid":"00112233-4455-6677-8899-aabbccddeeff"} -> UUID 00112233-4455-6677-8899-aabbccddeeff
      {"$oid":"0123456789abcdef01234567"} -> OBJECT_ID 0123456789abcdef01234567
      {"$date":"2024-03-10T02:30:00.123Z"} -> INSTANT 1710037800123000
      {"$date":{"$numberLong":"-61472995200000"}} -> INSTANT -61472995200000000
      {"$date":{"$numberLong":"9223372036854775807"}}
      {"$binary":{"base64":"ABEiM0RVZneImaq7zN3u/w==","subType":"03"}}
      {"$binary":{"base64":"AP8=","subType":"02"}}
      {"$binary":{"base64":"AP8=","subType":"80"}}
      {"$timestamp":{"t":4000000000,"i":7}}
      {"$regularExpression":{"pattern":"^a\\\\.\\"","options":"im"}}
      {"$code":"f()"}
      {"$code":"f(x)","$scope":{"x":1}}
      {"$symbol":"s"}
      {"$dbPointer":{"$ref":"a.b","$id":{"$oid":"0123456789abcdef01234567"}}}
      {"$undefined":true}
      {"$minKey":1}
      {"$maxKey":1}
      {}
      []
      [1,{"$numberLong":"1"},1.0,null,"a\\n\\u0000",[{"$numberDecimal":"1"}],{"$date":"2020-01-01T00:00:00Z"}]
      {"a":{"b":null},"":{"$numberDouble":"Infinity"},"c.d":false}
      """;

  private final MongoRig rig = new MongoRig(SharedMongo.server());

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void everyTypeIsTheSameByLoadInsertPostImageAndLookUp() {
    rig.set("mongodb.updates", "lookup");
    BsonDocument document = BsonDocument.parse("{_id: 1, nothing: null, gone: null}");
    List<String> expected = new ArrayList<>();
    for (String line : CASES.lines().toList()) {
      String[] sides = line.split(" -> ");
      String name = "f" + expected.size();
      document.putAll(BsonDocument.parse("{%s: %s}".formatted(name, sides[0])));
      expected.add(name + "=" + (sides.length == 2 ? sides[1] : "JSON " + line));
    }
    List<MongoCollection<BsonDocument>> both =
        List.of(rig.createWithPostImages("a"), rig.create("b", "{}"));

    try (Follower follower = rig.follow()) {
      for (MongoCollection<BsonDocument> collection : both) {
        collection.insertOne(document);
        collection.updateOne(new Document(), BsonDocument.parse("{$unset: {gone: 1}}"));
      }

      assertThat(Stream.concat(follower.rows().stream(), rig.load("a").stream()))
          .hasSize(5)
          .allSatisfy(row -> assertThat(MongoRig.fields(row)).containsExactlyElementsOf(expected));
    }
  }

  @Test
  void idsAndTextThatAreNoUtf8StayDistinct() {
    rig.set("mongodb.updates", "lookup");
    rig.set("chunk.size.rows", 1);
    try (Follower follower = rig.follow()) {
      for (int bad : List.of(0xfe, 0xff)) {
        RawBsonDocument document =
            RawBsonDocument.parse("{insert: 'c', documents: [{_id: 'a?', v: '?', n: 0}]}");
        byte[] bytes = document.getByteBuffer().array();
        IntStream.range(0, bytes.length)
            .filter(i -> bytes[i] == '?')
            .forEach(i -> bytes[i] = (byte) bad);
        rig.mongo().runCommand(document);
      }
      rig.collection("c").updateMany(new Document(), BsonDocument.parse("{$unset: {n: 1}}"));
      assertThat(follower.changes())
          .endsWith("+c \"a\\udcfe\" [v=JSON \"\\udcfe\"]", "+c \"a\\udcff\" [v=JSON \"\\udcff\"]");
      assertThat(rig.load("c")).map(row -> row[0]).containsExactly("\"a\\udcfe\"", "\"a\\udcff\"");
    }
  }

  @Test
  void aValueThatDoesNotFitItsHintTravelsWithTheOtherFields() {
    rig.set("tables." + rig.id("c") + ".type.hints", "price:decimal(5,2)");
    try (Follower follower = rig.follow()) {
      rig.insert("c", "{_id: 1, price: 19.99}");
      assertThat(follower.rows().get(0)).containsExactly("1", new BigDecimal("19.99"), null);

      rig.insert("c", "{_id: 2, price: 'free'}");

      assertThat(follower.changes())
          .singleElement()
          .asString()
          .startsWith("+c 2")
          .endsWith("[price=STRING free]");
      assertThat(rig.load("c")).hasSize(2);
    }
  }
}
