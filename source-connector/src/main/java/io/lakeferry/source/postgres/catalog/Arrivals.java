package io.lakeferry.source.postgres.catalog;

import io.lakeferry.common.model.TableId;
import io.lakeferry.source.jdbc.Queries;
import io.lakeferry.source.postgres.Failures;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;

/**
 * Tells whether a partition held rows when it joined its table, from the transaction and command
 * numbers that PostgreSQL keeps on every row, those of its catalog included.
 */
final class Arrivals {
  /** A search that took too long, and a partition that the user may not read or that has gone. */
  private static final Set<String> IN_DOUBT = Set.of("57014", Failures.NOT_PERMITTED, "42P01");

  // The newest link between the leaf and the table is the moment of arrival. A system column's
  // catalog row dates from CREATE TABLE, and ATTACH rewrites those of all other columns.
  private static final String ARRIVAL =
      """
      WITH RECURSIVE links AS (
        SELECT inhrelid, inhparent, xmin AS xid, cmin::text::bigint AS command
        FROM pg_inherits WHERE inhrelid = %1$s
        UNION ALL
        SELECT i.inhrelid, i.inhparent, i.xmin, i.cmin::text::bigint
        FROM pg_inherits i JOIN links ON i.inhrelid = links.inhparent WHERE i.inhrelid <> %2$s)
      SELECT xid::text::bigint, command,
        CASE WHEN birth.xmin = xid THEN birth.cmin::text::bigint ELSE -1 END,
        inhrelid = %1$s AND EXISTS (
          SELECT FROM pg_attribute a WHERE a.attrelid = %1$s AND a.attinhcount > 0
            AND a.xmin = birth.xmin AND a.cmin = birth.cmin),
        coalesce(pg_get_partition_constraintdef(%1$s), 'true')
      FROM links, pg_attribute birth WHERE birth.attrelid = %1$s AND birth.attname = 'ctid'
      ORDER BY age(xid) < 0, age(xid), command DESC LIMIT 1""";

  // A savepoint writes under a later transaction number than the ATTACH that follows it, so rows
  // from a command between the creation and the attachment count too.
  private static final String OLDER_ROW =
      """
      SELECT EXISTS (SELECT FROM %s AND (age(xmin) NOT BETWEEN 0 AND age('%s'::xid) - 1
        OR cmin::text::bigint BETWEEN %s + 1 AND %s - 1))""";

  /**
   * @param createdBy the command that created the leaf in the same transaction, or -1
   * @param born whether the leaf was created as a partition, and so arrived empty
   */
  private record Arrival(
      long transaction, long command, long createdBy, boolean born, String bounds) {}

  private Arrivals() {}

  static boolean withRows(Connection connection, TableId table, long leafOid) throws SQLException {
    Optional<TableTree> tree = TableTree.find(connection, table);
    Optional<Relation> leaf =
        tree.flatMap(
            found -> found.leaves().stream().filter(each -> each.oid() == leafOid).findFirst());
    if (tree.isEmpty() || leaf.isEmpty() || !tree.get().table().partitioned()) {
      return true;
    }
    connection.setAutoCommit(false);
    try {
      Queries.execute(connection, "SET LOCAL statement_timeout = '30s'");
      return withRows(connection, tree.get().table(), leaf.get());
    } catch (SQLException e) {
      if (!IN_DOUBT.contains(Failures.state(e))) {
        throw e;
      }
      connection.rollback();
      return true;
    }
  }

  private static boolean withRows(Connection connection, Relation table, Relation leaf)
      throws SQLException {
    Optional<Arrival> found =
        Queries.first(
            connection,
            ARRIVAL.formatted(leaf.oid(), table.oid()),
            row ->
                new Arrival(
                    row.getLong(1),
                    row.getLong(2),
                    row.getLong(3),
                    row.getBoolean(4),
                    row.getString(5)));
    if (found.isEmpty()) {
      return true;
    }
    Arrival arrival = found.get();
    if (arrival.born()) {
      return false;
    }
    // A grant on the table does not reach its partitions. The bounds spare reading the others.
    String rows =
        leaf.readable() && leaf.schemaUsable() && !leaf.rowsHidden()
            ? leaf.sql() + " WHERE true"
            : "%s WHERE tableoid = %s AND %s".formatted(table.sql(), leaf.oid(), arrival.bounds());
    return Queries.one(
        connection,
        OLDER_ROW.formatted(rows, arrival.transaction(), arrival.createdBy(), arrival.command()),
        row -> row.getBoolean(1));
  }
}
