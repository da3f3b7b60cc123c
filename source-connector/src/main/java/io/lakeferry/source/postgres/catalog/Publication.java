package io.lakeferry.source.postgres.catalog;

import static java.util.stream.Collectors.toMap;

import io.lakeferry.source.jdbc.Queries;
import io.lakeferry.source.jdbc.Refusal;
import io.lakeferry.source.postgres.PostgresSettings;
import io.lakeferry.source.postgres.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;

/**
 * The publication, which decides what the log shows.
 *
 * @param version changes if it is made anew or its options are altered, but not with its tables
 * @param owned whether the user has its owner's rights
 * @param members its tables and schemas
 */
public record Publication(
    String name,
    String version,
    boolean allTables,
    boolean allOperations,
    boolean viaRoot,
    boolean generatedColumns,
    boolean owned,
    Map<String, Member> members) {

  /** The catalog row that puts a table or schema into the publication. */
  record Member(String of, long oid, boolean filtered) {}

  // to_jsonb reads columns that only newer servers have.
  private static final String SELECT =
      """
      SELECT oid || '.' || xmin::text, puballtables,
        pubinsert AND pubupdate AND pubdelete AND pubtruncate, pubviaroot,
        to_jsonb(p) ->> 'pubgencols' = 's', pg_has_role(pubowner, 'USAGE'), oid
      FROM pg_publication p WHERE pubname = ?::name""";

  private static final String TABLES =
      """
      SELECT 'table ' || prrelid, oid,
        coalesce(to_jsonb(r) ->> 'prqual', to_jsonb(r) ->> 'prattrs') IS NOT NULL
      FROM pg_publication_rel r WHERE prpubid = %1$s
      """;

  private static final String SCHEMAS =
      "UNION ALL SELECT 'schema ' || pnnspid, oid, false FROM pg_publication_namespace WHERE pnpubid = %1$s";

  public static Optional<Publication> find(Connection connection, String name) throws SQLException {
    return Queries.first(
        connection,
        SELECT,
        row ->
            new Publication(
                name,
                row.getString(1),
                row.getBoolean(2),
                row.getBoolean(3),
                row.getBoolean(4),
                row.getBoolean(5),
                row.getBoolean(6),
                members(connection, row.getLong(7))),
        name);
  }

  private static Map<String, Member> members(Connection connection, long oid) throws SQLException {
    String sql = Sql.majorVersion(connection) >= 15 ? TABLES + SCHEMAS : TABLES;
    return Queries.list(
            connection,
            sql.formatted(oid),
            row -> new Member(row.getString(1), row.getLong(2), row.getBoolean(3)))
        .stream()
        .collect(toMap(Member::of, member -> member));
  }

  public static String createStatement(String name) {
    return "CREATE PUBLICATION " + Sql.quote(name) + " WITH (publish_via_partition_root = true)";
  }

  /** What to tell a user who lacks the right to create it. */
  public static String cannotCreate(PostgresSettings settings) {
    return ("Publication %s does not exist, and user %s may not create it. Run `GRANT CREATE ON DATABASE %s TO %s`,"
            + " or ask an administrator to run `%s` and add the tables.")
        .formatted(
            settings.publicationName(),
            settings.user(),
            Sql.quote(settings.dbname()),
            Sql.quote(settings.user()),
            createStatement(settings.publicationName()));
  }

  /** ONLY keeps out children by legacy inheritance. Partitions are covered all the same. */
  public static String addStatement(String name, Relation table) {
    return "ALTER PUBLICATION " + Sql.quote(name) + " ADD TABLE ONLY " + table.sql();
  }

  /** A token that changes if the table leaves and comes back; empty while it is not covered. */
  Optional<String> coverage(Relation table) {
    return allTables ? Optional.of(version) : member(table).map(row -> version + "." + row.oid());
  }

  private Optional<Member> member(Relation table) {
    return Optional.ofNullable(members.get("table " + table.oid()))
        .or(() -> Optional.ofNullable(members.get("schema " + table.schemaOid())));
  }

  /** Refuses a table of which the log would show only a part, or show it under another name. */
  void check(TableTree tree) throws Refusal {
    String alter = "ALTER PUBLICATION " + Sql.quote(name);
    if (!allOperations) {
      throw refusal(
          tree,
          "omits some kinds of change. Run `%s SET (publish = 'insert, update, delete, truncate')`"
              .formatted(alter));
    }
    if (tree.table().partitioned() && !viaRoot) {
      throw refusal(
          tree,
          "shows its changes under the names of its partitions. Run `%s SET (publish_via_partition_root = true)`"
              .formatted(alter));
    }
    for (Relation ancestor : tree.ancestors()) {
      if (viaRoot && coverage(ancestor).isPresent()) {
        throw refusal(
            tree,
            "shows its changes under the name of %s, of which it is a partition. Select that table instead"
                .formatted(ancestor.id()));
      }
    }
    if (member(tree.table()).filter(Member::filtered).isPresent()) {
      throw refusal(
          tree,
          "filters its rows or columns. Run `%s DROP TABLE ONLY %s; %s`"
              .formatted(alter, tree.table().sql(), addStatement(name, tree.table())));
    }
  }

  private Refusal refusal(TableTree tree, String causeAndRemedy) {
    return new Refusal(
        tree.id(),
        PostgresSettings.PUBLICATION_NAME,
        "publication %s %s, or set %s to another one."
            .formatted(name, causeAndRemedy, PostgresSettings.PUBLICATION_NAME));
  }
}
