package io.lakeferry.it.passes;

import com.mongodb.client.model.ReplaceOptions;
import io.lakeferry.it.MongoTestDatabase;
import io.lakeferry.it.SourceDatabase;
import io.lakeferry.it.SqlDatabase;
import io.lakeferry.it.TestDatabase;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.bson.Document;

/** Tables of an id, a time that may be NULL and a note, in any kind of database. */
record Events(SourceDatabase database) {
  static final Instant NOON = Instant.parse("2024-03-10T12:00:00Z");

  boolean documents() {
    return database instanceof MongoTestDatabase;
  }

  /** The name of the key, in the source and in the lake. */
  String key() {
    return documents() ? "_id" : "id";
  }

  void create(String table) {
    if (database instanceof MongoTestDatabase mongo) {
      mongo.mongo().getCollection(table).createIndex(new Document("at", 1));
    } else {
      execute(
          "CREATE TABLE %s (id bigint PRIMARY KEY, at %s, note varchar(20))"
              .formatted(table, database instanceof TestDatabase ? "timestamptz" : "datetime(6)"),
          "CREATE INDEX %1$s_at ON %1$s (at)".formatted(table));
    }
  }

  void drop(String table) {
    if (database instanceof MongoTestDatabase mongo) {
      mongo.mongo().getCollection(table).drop();
    } else {
      execute("DROP TABLE " + table);
    }
  }

  /** Inserts or replaces a row, whose time is so many seconds after noon. */
  void put(String table, long id, Integer second, String note) {
    put(table, id, id, any -> second, note);
  }

  @SuppressWarnings("JavaUtilDate") // The driver's class for a BSON date.
  void put(String table, long from, long to, LongFunction<Integer> second, String note) {
    List<Long> ids = LongStream.rangeClosed(from, to).boxed().toList();
    Function<Long, Optional<Instant>> at =
        id -> Optional.ofNullable(second.apply(id)).map(NOON::plusSeconds);
    if (database instanceof MongoTestDatabase mongo) {
      for (long id : ids) {
        Document fields = new Document("note", note);
        at.apply(id).ifPresent(time -> fields.append("at", Date.from(time)));
        mongo
            .mongo()
            .getCollection(table)
            .replaceOne(new Document("_id", id), fields, new ReplaceOptions().upsert(true));
      }
      return;
    }
    boolean postgres = database instanceof TestDatabase;
    Function<Instant, String> literal =
        time -> "'" + (postgres ? time : time.toString().replace("Z", "")) + "'";
    String rows =
        ids.stream()
            .map(
                id ->
                    "(%d, %s, '%s')".formatted(id, at.apply(id).map(literal).orElse("NULL"), note))
            .collect(Collectors.joining(","));
    execute(
        (postgres
                ? "INSERT INTO %s (id, at, note) VALUES %s ON CONFLICT (id) DO UPDATE SET at = excluded.at, note = excluded.note"
                : "REPLACE INTO %s (id, at, note) VALUES %s")
            .formatted(table, rows));
  }

  void delete(String table, long id) {
    if (database instanceof MongoTestDatabase mongo) {
      mongo.mongo().getCollection(table).deleteOne(new Document("_id", id));
    } else {
      execute("DELETE FROM " + table + " WHERE id = " + id);
    }
  }

  void execute(String... statements) {
    ((SqlDatabase) database).execute(statements);
  }

  /** Creates a user who may read this database and do nothing else, and returns its settings. */
  Map<String, String> newReader() {
    String user = "reader_" + UUID.randomUUID().toString().substring(0, 8);
    if (database instanceof MongoTestDatabase mongo) {
      mongo
          .server()
          .client()
          .getDatabase("admin")
          .runCommand(
              new Document("createUser", user)
                  .append("pwd", user)
                  .append(
                      "roles", List.of(new Document("role", "read").append("db", mongo.name()))));
      return Map.of("mongodb.connection.string", mongo.server().connectionString(user, user));
    }
    if (database instanceof TestDatabase) {
      execute("CREATE ROLE %1$s LOGIN PASSWORD '%1$s' IN ROLE pg_read_all_data".formatted(user));
    } else {
      execute(
          "CREATE USER %1$s IDENTIFIED BY '%1$s'".formatted(user),
          "GRANT SELECT ON %s.* TO %s".formatted(database.schema(), user));
    }
    return Map.of("database.user", user, "database.password", user);
  }
}
