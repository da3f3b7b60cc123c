package io.lakeferry.it.benchmark;

import io.lakeferry.demo.PostgresTrips;
import io.lakeferry.demo.TripsDatabase;
import io.lakeferry.source.jdbc.Queries;
import io.trino.tpch.LineItem;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.function.Function;
import org.postgresql.PGConnection;
import org.postgresql.copy.PGCopyOutputStream;

/** A table in the public schema of the benchmark's PostgreSQL, which no longer changes. */
record BenchTable(PostgresTrips database, String name, long rows) {
  private static final String LINEITEM =
      """
      CREATE TABLE lineitem (l_orderkey bigint NOT NULL, l_partkey integer NOT NULL,
        l_suppkey integer NOT NULL, l_linenumber integer NOT NULL, l_quantity numeric(15,2) NOT NULL,
        l_extendedprice numeric(15,2) NOT NULL, l_discount numeric(15,2) NOT NULL,
        l_tax numeric(15,2) NOT NULL, l_returnflag char(1) NOT NULL, l_linestatus char(1) NOT NULL,
        l_shipdate date NOT NULL, l_commitdate date NOT NULL, l_receiptdate date NOT NULL,
        l_shipinstruct char(25) NOT NULL, l_shipmode char(10) NOT NULL, l_comment varchar(44) NOT NULL)
      """;

  static BenchTable trips(PostgresTrips database, long rows) throws SQLException {
    database.create(rows);
    return new BenchTable(database, TripsDatabase.TABLE, rows);
  }

  /** TPC-H's largest table, which has about six million rows at a scale of 1. */
  static BenchTable lineitem(PostgresTrips database, double scale)
      throws SQLException, IOException {
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement()) {
      statement.execute(LINEITEM);
      try (Writer rows =
          new OutputStreamWriter(
              new PGCopyOutputStream(
                  connection.unwrap(PGConnection.class),
                  "COPY lineitem FROM STDIN (DELIMITER '|')"),
              StandardCharsets.UTF_8)) {
        for (LineItem item : TpchTable.LINE_ITEM.createGenerator(scale, 1, 1)) {
          String line = item.toLine();
          rows.append(line, 0, line.length() - 1).append('\n');
        }
      }
    }
    return finish(database, "lineitem", "l_orderkey, l_linenumber");
  }

  /** The query's result has a column {@code id}, which becomes the key. */
  static BenchTable of(PostgresTrips database, String name, String query) throws SQLException {
    try (Connection connection = database.connect()) {
      Queries.execute(connection, "CREATE TABLE " + name + " AS " + query);
    }
    return finish(database, name, "id");
  }

  private static BenchTable finish(PostgresTrips database, String name, String key)
      throws SQLException {
    try (Connection connection = database.connect()) {
      Queries.execute(connection, "ALTER TABLE %s ADD PRIMARY KEY (%s)".formatted(name, key));
      Queries.execute(connection, "VACUUM ANALYZE " + name);
      Queries.execute(connection, "CHECKPOINT");
      return new BenchTable(
          database,
          name,
          Queries.one(connection, "SELECT count(*) FROM " + name, row -> row.getLong(1)));
    }
  }

  /**
   * The average size of its rows as a binary COPY sends them. A record has a type before each field
   * too.
   */
  double bytesPerRow() throws SQLException {
    try (Connection connection = database.connect()) {
      return Queries.one(
          connection,
          """
      SELECT avg(octet_length(sent) - 2 - 4 * (get_byte(sent, 2) * 256 + get_byte(sent, 3)))
      FROM (SELECT record_send(t) AS sent FROM %s t OFFSET 0) records"""
              .formatted(name),
          row -> row.getDouble(1));
    }
  }

  Contender<IcebergTrips> intoIceberg(Bench bench) {
    return mirror(bench, folder -> new IcebergTrips(folder, "public", name));
  }

  <L extends TripsLake> Contender<L> mirror(Bench bench, Function<Path, L> format) {
    Contender<L> pipeline = bench.ours(database, format);
    pipeline.source.put("table.include.list", "public\\." + name);
    return pipeline;
  }
}
