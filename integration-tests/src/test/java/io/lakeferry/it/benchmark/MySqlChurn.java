package io.lakeferry.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.source.jdbc.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** Changes the trips in MySQL. */
record MySqlChurn(Connection connection) implements ChurnTarget {
  @Override
  public long commit(Keys keys) throws SQLException {
    connection.setAutoCommit(false);
    try (Statement statement = connection.createStatement()) {
      int changed =
          statement.executeUpdate(
              "UPDATE trips SET tip_amount = tip_amount + 1, total_amount = total_amount + 1 WHERE id IN (%s)"
                  .formatted(list(keys.updated())));
      changed +=
          statement.executeUpdate(
              "INSERT INTO trips SELECT %d + field(id, %s), %s FROM trips WHERE id IN (%2$s)"
                  .formatted(keys.inserted()[0] - 1, list(keys.models()), PostgresChurn.VALUES));
      changed +=
          statement.executeUpdate(
              "DELETE FROM trips WHERE id IN (%s)".formatted(list(keys.deleted())));
      assertThat(changed).isEqualTo(keys.count());
    }
    connection.commit();
    return 0;
  }

  private static String list(long[] ids) {
    return LongStream.of(ids).mapToObj(Long::toString).collect(Collectors.joining(","));
  }

  @Override
  public void flush() throws SQLException {
    Queries.execute(connection, "FLUSH TABLES trips FOR EXPORT");
    Queries.execute(connection, "UNLOCK TABLES");
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
