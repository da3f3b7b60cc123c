package io.lakeferry.it.benchmark;

import com.mongodb.client.model.Aggregates;
import io.lakeferry.demo.MongoTrips;
import java.util.List;
import org.bson.BsonDocument;
import org.bson.Document;

/** The trips as documents with objects and arrays inside, and what documents weigh. */
final class NestedTrips {
  static final String COLLECTION = "nested";

  private static final String SHAPE =
      """
      {$project: {
        cab: {vendor: '$vendor_id', medallion: '$medallion', passengers: '$passenger_count'},
        route: {
          from: {zone: '$pickup_zone', at: '$pickup_at'},
          to: {zone: '$dropoff_zone', at: '$dropoff_at'},
          miles: '$trip_distance'},
        bill: {
          total: '$total_amount',
          payment: {type: '$payment_type', rate: '$rate_code'},
          lines: [
            {kind: 'fare', amount: '$fare_amount'},
            {kind: 'tip', amount: '$tip_amount'},
            {kind: 'tolls', amount: '$tolls_amount'}]},
        tags: ['$payment_type', '$medallion']}}""";

  private NestedTrips() {}

  static void create(MongoTrips database) {
    database
        .collection()
        .aggregate(List.of(BsonDocument.parse(SHAPE), Aggregates.out(COLLECTION)))
        .toCollection();
    database
        .client()
        .getDatabase(database.schema())
        .runCommand(
            new Document("collMod", COLLECTION)
                .append("changeStreamPreAndPostImages", new Document("enabled", true)));
    database.client().getDatabase("admin").runCommand(new Document("fsync", 1));
  }

  /** The average size of a collection's documents in BSON, which is how MongoDB sends them. */
  static double bytesPerDocument(MongoTrips database, String collection) {
    Document statistics =
        database
            .client()
            .getDatabase(database.schema())
            .runCommand(new Document("collStats", collection));
    return statistics.get("avgObjSize", Number.class).doubleValue();
  }
}
