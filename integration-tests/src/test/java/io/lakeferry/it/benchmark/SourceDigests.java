package io.lakeferry.it.benchmark;

import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoCursor;
import io.lakeferry.demo.MongoTrips;
import io.lakeferry.demo.MySqlTrips;
import io.lakeferry.demo.SqlTrips;
import io.lakeferry.demo.TripsDatabase;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.List;
import java.util.Locale;
import java.util.TimeZone;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/**
 * Reads the trips of a source into a {@link RowDigest}. The benchmark compares by digests, because
 * {@code lakeferry verify} cannot check the tables that the peer writes.
 */
final class SourceDigests {
  private SourceDigests() {}

  /** Reads one column of the current row, in the class that it has in the lake. */
  private interface Cell {
    Object read(ResultSet row) throws SQLException;
  }

  static RowDigest of(TripsDatabase database) throws SQLException {
    return database instanceof MongoTrips mongo
        ? ofDocuments(mongo.collection())
        : ofRows((SqlTrips) database, TripsDatabase.TABLE);
  }

  static RowDigest ofRows(SqlTrips database, String table) throws SQLException {
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement()) {
      // PostgreSQL's driver fetches in batches only inside a transaction.
      connection.setAutoCommit(false);
      statement.setFetchSize(10_000);
      ResultSet result = statement.executeQuery("SELECT * FROM " + table);
      ResultSetMetaData meta = result.getMetaData();
      List<String> names = new ArrayList<>();
      List<Cell> cells = new ArrayList<>();
      for (int i = 1; i <= meta.getColumnCount(); i++) {
        names.add(meta.getColumnName(i));
        cells.add(
            database instanceof MySqlTrips
                ? mySqlCell(i, meta.getColumnTypeName(i))
                : postgresCell(i, meta.getColumnTypeName(i)));
      }
      RowDigest.Sum sum = new RowDigest.Sum();
      while (result.next()) {
        for (int i = 0; i < cells.size(); i++) {
          sum.value(names.get(i), cells.get(i).read(result));
        }
        sum.endRow();
      }
      return sum.result();
    }
  }

  private static Cell postgresCell(int column, String type) {
    return switch (type) {
      case "date" -> row -> row.getObject(column, LocalDate.class);
      case "timestamp" -> row -> row.getObject(column, LocalDateTime.class);
      case "timestamptz" -> row -> row.getObject(column, OffsetDateTime.class);
      default -> row -> row.getObject(column);
    };
  }

  private static Cell mySqlCell(int column, String type) {
    if (!type.equals("DATETIME") && !type.equals("TIMESTAMP")) {
      return row -> row.getObject(column);
    }
    // Without a calendar the driver goes through the JVM's zone, where some times do not exist.
    Calendar utc = Calendar.getInstance(TimeZone.getTimeZone(ZoneOffset.UTC), Locale.ROOT);
    return row -> {
      Timestamp value = row.getTimestamp(column, utc);
      if (value == null) {
        return null;
      }
      OffsetDateTime time = value.toInstant().atOffset(ZoneOffset.UTC);
      return type.equals("TIMESTAMP") ? time : time.toLocalDateTime();
    };
  }

  private static RowDigest ofDocuments(MongoCollection<BsonDocument> trips) {
    RowDigest.Sum sum = new RowDigest.Sum();
    try (MongoCursor<BsonDocument> cursor = trips.find().batchSize(10_000).cursor()) {
      while (cursor.hasNext()) {
        cursor.next().forEach((field, value) -> sum.value(field, inLake(field, value)));
        sum.endRow();
      }
    }
    return sum.result();
  }

  private static Object inLake(String field, BsonValue value) {
    if (field.equals("_id")) {
      return Long.toString(value.asInt64().getValue());
    }
    return switch (value.getBsonType()) {
      case INT32, INT64 -> value.asNumber().longValue();
      case DOUBLE -> value.asDouble().getValue();
      case DECIMAL128 -> value.asDecimal128().getValue().toString();
      case BOOLEAN -> value.asBoolean().getValue();
      case DATE_TIME ->
          Instant.ofEpochMilli(value.asDateTime().getValue()).atOffset(ZoneOffset.UTC);
      default -> value.asString().getValue();
    };
  }
}
