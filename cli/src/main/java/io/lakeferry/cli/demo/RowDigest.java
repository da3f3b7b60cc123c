package io.lakeferry.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.jspecify.annotations.Nullable;

/**
 * A table's row count and the sum of its rows' hashes, which compares tables in any order and in
 * constant memory. It knows the column types of {@link Trips}.
 */
public record RowDigest(long rows, long checksum) {
  public static RowDigest ofSource(Connection connection, String table) throws SQLException {
    Sum sum = new Sum();
    // The driver fetches in batches only inside a transaction.
    connection.setAutoCommit(false);
    try (Statement statement = connection.createStatement()) {
      statement.setFetchSize(10_000);
      ResultSet result = statement.executeQuery("TABLE \"" + table.replace("\"", "\"\"") + '"');
      ResultSetMetaData meta = result.getMetaData();
      List<String> types = new ArrayList<>();
      for (int i = 1; i <= meta.getColumnCount(); i++) {
        types.add(meta.getColumnTypeName(i));
      }
      while (result.next()) {
        for (int i = 1; i <= types.size(); i++) {
          sum.value(
              switch (types.get(i - 1)) {
                case "timestamp" -> result.getObject(i, LocalDateTime.class);
                case "timestamptz" -> result.getObject(i, OffsetDateTime.class);
                default -> result.getObject(i);
              });
        }
        sum.endRow();
      }
    } finally {
      connection.setAutoCommit(true);
    }
    return sum.result();
  }

  /** Reads with Iceberg's own generic reader. */
  public static RowDigest ofLake(Table table) {
    Sum sum = new Sum();
    int columns = table.schema().columns().size();
    try (CloseableIterable<Record> records = IcebergGenerics.read(table).build()) {
      for (Record record : records) {
        // The reader appends a position column when it has deletes to apply.
        for (int i = 0; i < columns; i++) {
          sum.value(record.get(i));
        }
        sum.endRow();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return sum.result();
  }

  @Override
  public String toString() {
    return String.format(Locale.ROOT, "%,d rows, checksum %016x", rows, checksum);
  }

  static final class Sum {
    private final StringBuilder row = new StringBuilder();
    private final MessageDigest hash;
    private long rows;
    private long checksum;

    Sum() {
      try {
        hash = MessageDigest.getInstance("SHA-256");
      } catch (NoSuchAlgorithmException e) {
        throw new IllegalStateException(e);
      }
    }

    void value(@Nullable Object value) {
      if (value != null) {
        String text = value.toString();
        row.append(text.length()).append(':').append(text);
      }
      row.append(',');
    }

    void endRow() {
      checksum += ByteBuffer.wrap(hash.digest(row.toString().getBytes(UTF_8))).getLong();
      rows++;
      row.setLength(0);
    }

    RowDigest result() {
      return new RowDigest(rows, checksum);
    }
  }
}
