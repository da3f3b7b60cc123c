package io.lakeferry.it.store;

import io.lakeferry.it.SqlDatabase;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Entries in PostgreSQL, MySQL or MariaDB. */
record SqlStore(SqlDatabase database) implements Store {
  private static final int ROWS_PER_INSERT = 2000;

  @Override
  public void create(String table, Entry.Key key) {
    String columns =
        switch (key) {
          case ID -> "id";
          case CODE -> "code";
          case REGION_AND_ID -> "region, id";
          case OBJECT_ID -> throw new IllegalArgumentException("SQL has no ObjectId");
        };
    database.execute(
        ("CREATE TABLE %s (id bigint NOT NULL UNIQUE, amount bigint NOT NULL, revision bigint NOT NULL,"
                + " code varchar(36), region varchar(2), PRIMARY KEY (%s))")
            .formatted(table, columns));
  }

  @Override
  public void drop(String table) {
    database.execute("DROP TABLE " + table);
  }

  @Override
  public void empty(String table) {
    database.execute("TRUNCATE TABLE " + table);
  }

  @Override
  public Session open() {
    return unchecked(
        () -> {
          Connection connection = database.connect();
          connection.setAutoCommit(false);
          // MySQL's gap locks would make the tests' transactions wait for each other.
          connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
          return new SqlSession(connection);
        });
  }

  private interface Call<T> {
    T run() throws SQLException;
  }

  private static <T> T unchecked(Call<T> call) {
    try {
      return call.run();
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  private record SqlSession(Connection connection) implements Session {
    @Override
    public void insert(String table, List<Entry> entries) {
      for (int from = 0; from < entries.size(); from += ROWS_PER_INSERT) {
        run(
            entries.subList(from, Math.min(entries.size(), from + ROWS_PER_INSERT)).stream()
                .map(
                    e ->
                        "(%d, %d, %d, '%s', '%s')"
                            .formatted(e.id(), e.amount(), e.revision(), e.code(), e.region()))
                .collect(Collectors.joining(",", "INSERT INTO " + table + " VALUES ", "")));
      }
    }

    @Override
    public Optional<Entry> find(String table, long id) {
      return run("SELECT id, amount, revision FROM " + table + " WHERE id = " + id);
    }

    @Override
    public Entry last(String table) {
      return run("SELECT id, amount, revision FROM " + table + " ORDER BY id DESC LIMIT 1")
          .orElseThrow();
    }

    @Override
    public void update(String table, long id, Entry next) {
      run(
          "UPDATE %s SET id = %d, amount = %d, revision = %d, code = '%s', region = '%s' WHERE id = %d"
              .formatted(
                  table,
                  next.id(),
                  next.amount(),
                  next.revision(),
                  next.code(),
                  next.region(),
                  id));
    }

    @Override
    public void delete(String table, long id) {
      run("DELETE FROM " + table + " WHERE id = " + id);
    }

    private Optional<Entry> run(String sql) {
      return unchecked(
          () -> {
            try (Statement statement = connection.createStatement()) {
              ResultSet row = statement.execute(sql) ? statement.getResultSet() : null;
              return row != null && row.next()
                  ? Optional.of(new Entry(row.getLong(1), row.getLong(2), row.getLong(3)))
                  : Optional.empty();
            }
          });
    }

    @Override
    public void commit() {
      unchecked(
          () -> {
            connection.commit();
            return null;
          });
    }

    @Override
    public void close() {
      unchecked(
          () -> {
            connection.close();
            return null;
          });
    }
  }
}
