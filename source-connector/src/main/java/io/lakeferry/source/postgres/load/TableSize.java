package io.lakeferry.source.postgres.load;

import io.lakeferry.source.jdbc.Queries;
import io.lakeferry.source.postgres.catalog.Relation;
import io.lakeferry.source.postgres.catalog.TableTree;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * How large a table is, from its files and a sample. Statistics are often stale or missing.
 *
 * @param blocks the length of each leaf
 * @param toastBytes the size of the values that are stored outside their rows
 */
record TableSize(List<Long> blocks, long bytes, long toastBytes, long rows) {
  private static final int SAMPLE_BLOCKS = 1000;

  private static final String FILES =
      """
      SELECT pg_relation_size(oid), pg_relation_size(nullif(reltoastrelid, 0)),
        current_setting('block_size')::int
      FROM pg_class WHERE oid = ANY (?::oid[])""";

  private record Leaf(long bytes, long toastBytes, int blockSize) {}

  static TableSize measure(Connection connection, TableTree tree) throws SQLException {
    List<Leaf> leaves =
        Queries.list(
            connection,
            FILES,
            row -> new Leaf(row.getLong(1), row.getLong(2), row.getInt(3)),
            Relation.oids(tree.leaves()));
    List<Long> blocks = leaves.stream().map(leaf -> leaf.bytes() / leaf.blockSize()).toList();
    long toastBytes = leaves.stream().mapToLong(Leaf::toastBytes).sum();
    long bytes = leaves.stream().mapToLong(Leaf::bytes).sum() + toastBytes;
    return new TableSize(
        blocks, bytes, toastBytes, countRows(connection, tree, sum(blocks, Long.MAX_VALUE)));
  }

  private static long countRows(Connection connection, TableTree tree, long blocks)
      throws SQLException {
    double share = Math.min(1, (double) SAMPLE_BLOCKS / Math.max(1, blocks));
    String sql =
        "SELECT count(*) FROM " + tree.from() + " TABLESAMPLE SYSTEM (?::real) REPEATABLE (0)";
    return Math.round(Queries.one(connection, sql, row -> row.getLong(1), share * 100) / share);
  }

  /** How many blocks of all leaves have a lower number. */
  long blocksBefore(long number) {
    return sum(blocks, number);
  }

  private static long sum(List<Long> blocks, long mostOfEach) {
    return blocks.stream().mapToLong(length -> Math.min(length, mostOfEach)).sum();
  }
}
