package io.lakeferry.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.demo.PostgresTrips;
import io.lakeferry.demo.TripsDatabase;
import io.lakeferry.source.jdbc.Queries;
import io.lakeferry.testkit.PostgresServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** PostgreSQL tables of unusual shapes. */
record Extremes(Bench bench, PostgresServer server) {
  private static final int SMALL_HEAP_MB = 256;

  /** A hundred numbers and short texts, and 16 KB of hexadecimal digits. */
  void wideTable() throws SQLException {
    int rows = Options.ROWS / 200;
    String columns =
        IntStream.range(0, 50)
            .mapToObj(
                n ->
                    "id * %1$d %% 9973 AS n%1$d, left(md5((id + %1$d)::text), 12) AS t%1$d"
                        .formatted(n))
            .collect(Collectors.joining(", "));
    try (TripsDatabase database = new PostgresTrips(server)) {
      create(
          rows,
          columns
              + ", (SELECT string_agg(encode(sha512((id || '-' || n)::bytea), 'hex'), '') FROM generate_series(1, 128) n) AS body");
      RowDigest expected = SourceDigests.of(database);
      double ours = wideLoad("Lakeferry", bench.ours(database), rows, expected);
      double theirs = wideLoad("the peer", bench.stock(database), rows, expected);
      bench.figures.add("Wide load: times the peer's speed", theirs / ours);
    }
  }

  private double wideLoad(
      String name, Contender<IcebergTrips> contender, int rows, RowDigest expected) {
    try (contender) {
      Contender.Lap lap = contender.load(rows);
      assertThat(contender.lake.digest()).isEqualTo(expected);
      lap.addTo(bench.figures, "Wide load, " + name, rows);
      return lap.seconds();
    }
  }

  /** Updates all over a narrow table make a restarted sink read the keys of every file. */
  void restart(String figure, int rows) throws SQLException {
    try (TripsDatabase database = new PostgresTrips(server);
        Contender<IcebergTrips> ours = bench.ours(database)) {
      create(rows, "0 AS n");
      ours.heap(SMALL_HEAP_MB + "m");
      ours.sink.put("commit.interval.ms", "1000");
      ours.load(rows);
      LakePosition position = new LakePosition(ours.lake.table());
      for (int run = 0; run < Options.RUNS; run++) {
        ours.stopConnectors();
        ours.restartWorker();
        double first = ours.resume(position, updateSome(rows)).seconds();
        long next = updateSome(rows);
        double second = ours.time(() -> {}, position, next).seconds();
        ours.stopConnectors();
        double resumed = ours.resume(position, updateSome(rows)).seconds();
        bench.figures.add(figure + ": first commit, s", first);
        bench.figures.add(figure + ": second commit, s", second);
        bench.figures.add(
            figure + ": first commit after a restart of the connectors alone, s", resumed);
      }
      Comparison comparison = Comparison.of(database, ours.lake::digest);
      assertThat(comparison.lake()).isEqualTo(comparison.source());
    }
  }

  private void create(int rows, String columns) throws SQLException {
    try (Connection connection = server.connect("postgres");
        Statement statement = connection.createStatement()) {
      statement.execute(
          "CREATE TABLE trips AS SELECT id, %s FROM (SELECT generate_series(1::bigint, %d) AS id) ids"
              .formatted(columns, rows));
      statement.execute("ALTER TABLE trips ADD PRIMARY KEY (id)");
      statement.execute("VACUUM ANALYZE trips");
      statement.execute("CHECKPOINT");
    }
  }

  /** Returns a log position that only the commit follows. */
  private long updateSome(int rows) throws SQLException {
    try (Connection connection = server.connect("postgres")) {
      return Queries.one(
          connection,
          """
          WITH updated AS (
            UPDATE trips SET n = n + 1
            WHERE id = ANY (ARRAY(SELECT ceil(random() * ?)::bigint FROM generate_series(1, 10000)))
            RETURNING id)
          SELECT (pg_current_wal_insert_lsn() - '0/0')::bigint, count(*) FROM updated""",
          row -> row.getLong(1),
          rows);
    }
  }
}
