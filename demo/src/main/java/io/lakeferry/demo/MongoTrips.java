package io.lakeferry.demo;

import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.ChangeStreamPreAndPostImagesOptions;
import com.mongodb.client.model.CreateCollectionOptions;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.InsertManyOptions;
import com.mongodb.client.model.Updates;
import io.lakeferry.testkit.ConnectorSettings;
import io.lakeferry.testkit.KafkaBroker;
import io.lakeferry.testkit.MongoServer;
import java.util.Map;
import java.util.stream.LongStream;
import org.bson.BsonDocument;
import org.bson.Document;
import org.bson.conversions.Bson;

/** Keeps the demo's trips in MongoDB. */
public final class MongoTrips implements TripsDatabase {
  private static final String DATABASE = "taxi";
  private static final String ID = TripDocuments.ID;
  private static final int BATCH_ROWS = 2_000;
  private static final Bson TIP =
      Updates.combine(Updates.inc("tip_amount", 1), Updates.inc("total_amount", 1));

  private final MongoServer server;
  private final MongoCollection<BsonDocument> trips;

  public MongoTrips(MongoServer.Builder blueprint) {
    server = blueprint.start();
    trips = server.client().getDatabase(DATABASE).getCollection(TABLE, BsonDocument.class);
  }

  @Override
  public String schema() {
    return DATABASE;
  }

  @Override
  public Map<String, String> sourceSettings(String prefix, KafkaBroker broker) {
    return ConnectorSettings.source(prefix, server, DATABASE);
  }

  @Override
  public void create(long rows) {
    trips.drop();
    // With post-images, every version of the lake table is a state that the collection had.
    CreateCollectionOptions options =
        new CreateCollectionOptions()
            .changeStreamPreAndPostImagesOptions(new ChangeStreamPreAndPostImagesOptions(true));
    server.client().getDatabase(DATABASE).createCollection(TABLE, options);
    LongStream.rangeClosed(0, (rows - 1) / BATCH_ROWS)
        .parallel()
        .map(batch -> batch * BATCH_ROWS)
        .forEach(
            before ->
                trips.insertMany(
                    TripDocuments.between(before + 1, Math.min(rows, before + BATCH_ROWS)),
                    new InsertManyOptions().ordered(false)));
    server.client().getDatabase("admin").runCommand(new Document("fsync", 1));
  }

  @Override
  public Session openSession() {
    ClientSession session = server.client().startSession();
    return new Session() {
      @Override
      public void change(long deleted, long tipped, long inserted) {
        session.withTransaction(
            () -> {
              trips.deleteOne(session, Filters.eq(ID, deleted));
              trips.updateOne(session, Filters.eq(ID, tipped), TIP);
              return trips.insertMany(session, TripDocuments.between(inserted, inserted));
            });
      }

      @Override
      public void close() {
        session.close();
      }
    };
  }

  public MongoCollection<BsonDocument> collection() {
    return trips;
  }

  public MongoClient client() {
    return server.client();
  }

  @Override
  public void close() {
    server.close();
  }
}
