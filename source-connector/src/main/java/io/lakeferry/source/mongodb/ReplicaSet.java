package io.lakeferry.source.mongodb;

import com.mongodb.ClientSessionOptions;
import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.connection.SslSettings;
import io.lakeferry.source.database.UnavailableException;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import org.apache.kafka.connect.errors.ConnectException;
import org.bson.BsonTimestamp;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/**
 * Runs commands on the primary. Cursors are driven by commands too, because the driver's own resume
 * by themselves, and do not show where a batch ends.
 */
public final class ReplicaSet implements AutoCloseable {
  private static final int PATIENCE_SECONDS = 10;

  private final MongoDbSettings settings;
  private @Nullable MongoClient client;
  private boolean closed;

  ReplicaSet(MongoDbSettings settings) {
    this.settings = settings;
  }

  /** Throws the driver's exceptions, for {@link Failures} to sort. */
  public RawBsonDocument run(String database, Document command) {
    return client().getDatabase(database).runCommand(raw(command), RawBsonDocument.class);
  }

  /** The driver would decode the raw keys within a command, and alter those that are no UTF-8. */
  private static RawBsonDocument raw(Document command) {
    return new RawBsonDocument(
        command, MongoClientSettings.getDefaultCodecRegistry().get(Document.class));
  }

  /** Runs a command that answers with a cursor. */
  public Cursor open(String database, Document command) {
    MongoClient open = client();
    return new Cursor(
        open.getDatabase(database),
        open.startSession(ClientSessionOptions.builder().causallyConsistent(false).build()),
        raw(command));
  }

  /** Everything that a command's cursor holds, which must be little. */
  public List<RawBsonDocument> all(String database, Document command) {
    try (Cursor cursor = open(database, command)) {
      List<RawBsonDocument> found = new ArrayList<>(cursor.batch());
      while (cursor.hasMore()) {
        cursor.fetch(new Document());
        found.addAll(cursor.batch());
      }
      return found;
    }
  }

  /**
   * The cluster time of an oplog entry that a majority has, and that is later than every write
   * visible so far. A linearizable read makes the primary log such an empty entry, and fails on a
   * primary that has been replaced without knowing it. The collection need not exist.
   */
  public long now() {
    Document read =
        new Document("find", "lakeferry")
            .append("filter", new Document("_id", 0))
            .append("singleBatch", true)
            .append("readConcern", new Document("level", "linearizable"))
            .append("maxTimeMS", PATIENCE_SECONDS * 1000);
    return run("admin", read).getTimestamp("operationTime").getValue();
  }

  /** A read concern that sees everything up to a cluster time, and nothing that can roll back. */
  public static Document committedBy(long time) {
    return new Document("level", "majority").append("afterClusterTime", new BsonTimestamp(time));
  }

  /** A read concern that sees nothing that can roll back, on a server of any kind. */
  public static Document committed() {
    return new Document("level", "majority");
  }

  private synchronized MongoClient client() {
    if (closed) {
      throw new UnavailableException("The connection to MongoDB is closed.");
    }
    if (client == null) {
      client =
          MongoClients.create(
              MongoClientSettings.builder()
                  .applicationName("lakeferry-" + settings.source().topicPrefix())
                  .applyToClusterSettings(
                      cluster -> cluster.serverSelectionTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS))
                  // At DEBUG the driver logs its commands and replies, which hold documents.
                  .applyToLoggerSettings(logger -> logger.maxDocumentLength(1))
                  .applyConnectionString(connectionString())
                  .applyToSslSettings(this::useKeyStores)
                  .build());
    }
    return client;
  }

  private void useKeyStores(SslSettings.Builder tls) {
    if (settings.keyStore().isGiven() || settings.trustStore().isGiven()) {
      try {
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(settings.keyStore().keys(), settings.trustStore().trust(), null);
        tls.enabled(true).context(context);
      } catch (GeneralSecurityException e) {
        throw new ConnectException(
            "Cannot use the key stores of mongodb.ssl.*: " + e.getMessage(), e);
      }
    }
  }

  private ConnectionString connectionString() {
    try {
      return new ConnectionString(settings.connectionString());
    } catch (IllegalArgumentException e) {
      // The driver's message quotes parts of the string, so it is not passed on.
      throw new ConnectException(
          MongoDbSettings.CONNECTION_STRING
              + " is malformed. Write mongodb://user:password@host:port,host:port/?replicaSet=name,"
              + " and percent-encode any of : / ? # [ ] @ % in the user and the password.");
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (client != null) {
      client.close();
    }
  }
}
