package io.lakeferry.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Updates;
import io.lakeferry.demo.MongoTrips;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.bson.BsonDocument;
import org.bson.BsonInt64;
import org.bson.Document;
import org.bson.conversions.Bson;

/** Changes the trips in MongoDB. */
final class MongoChurn implements ChurnTarget {
  private static final String ID = "_id";

  private final MongoClient client;
  private final MongoCollection<BsonDocument> trips;
  private final ClientSession session;

  MongoChurn(MongoTrips database) {
    client = database.client();
    trips = database.collection();
    session = client.startSession();
  }

  @Override
  public long commit(Keys keys) {
    List<BsonDocument> copies = trips.find(among(keys.models())).into(new ArrayList<>());
    for (int i = 0; i < copies.size(); i++) {
      copies.get(i).put(ID, new BsonInt64(keys.inserted()[i]));
    }
    Bson tip = Updates.combine(Updates.inc("tip_amount", 1), Updates.inc("total_amount", 1));
    long changed =
        session.withTransaction(
            () ->
                trips.updateMany(session, among(keys.updated()), tip).getModifiedCount()
                    + trips.insertMany(session, copies).getInsertedIds().size()
                    + trips.deleteMany(session, among(keys.deleted())).getDeletedCount());
    assertThat(changed).isEqualTo(keys.count());
    return 0;
  }

  private static Bson among(long[] ids) {
    return Filters.in(ID, LongStream.of(ids).boxed().toList());
  }

  @Override
  public void flush() {
    client.getDatabase("admin").runCommand(new Document("fsync", 1));
  }

  @Override
  public void close() {
    session.close();
  }
}
