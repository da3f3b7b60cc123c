package io.lakeferry.source.postgres.catalog;

import static java.util.stream.Collectors.joining;

import io.lakeferry.source.jdbc.Refusal;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Chooses a table's key, which the log must give with every update and delete. */
record Keys(TableTree tree, Map<Long, List<UniqueIndex>> indexes) {
  private static final int MOST_STATEMENTS = 10;

  /**
   * The user's key if there is one, else that of the best index; empty for a keyless table.
   *
   * @throws Refusal if the replica identity of the table or of a partition does not hold it
   */
  List<String> choose(List<String> configured) throws Refusal {
    List<List<String>> candidates =
        configured.isEmpty()
            ? indexesOf(tree.table()).stream().map(UniqueIndex::columns).toList()
            : List.of(configured);
    List<String> key =
        candidates.stream()
            .filter(candidate -> lacking(candidate).isEmpty())
            .findFirst()
            .orElse(candidates.isEmpty() ? List.of() : candidates.get(0));
    List<Relation> lacking = lacking(key);
    if (!lacking.isEmpty()) {
      throw refusal(lacking, key);
    }
    checkPartitionsAgree(key);
    return key;
  }

  /** The same where no log is read. */
  List<String> chooseFreely(List<String> configured) {
    return configured.isEmpty()
        ? indexesOf(tree.table()).stream().map(UniqueIndex::columns).findFirst().orElse(configured)
        : configured;
  }

  /** Whether the log identifies the table's rows by this column, among others. */
  boolean inIdentity(String column) {
    return tree.leaves().stream().anyMatch(leaf -> holds(leaf, List.of(column)));
  }

  private List<Relation> lacking(List<String> key) {
    return tree.tableAndLeaves().stream().filter(relation -> !holds(relation, key)).toList();
  }

  private boolean holds(Relation relation, List<String> key) {
    return relation.logsWholeRows()
        || (!key.isEmpty()
            && identityIndex(relation)
                .filter(index -> index.columns().containsAll(key))
                .isPresent());
  }

  private Optional<UniqueIndex> identityIndex(Relation relation) {
    char identity = relation.replicaIdentity();
    return indexesOf(relation).stream()
        .filter(
            index -> identity == 'd' ? index.primary() : identity == 'i' && index.replicaIdentity())
        .findFirst();
  }

  /** The log would pass a partition's old key off as a whole old row, with NULL in other cells. */
  private void checkPartitionsAgree(List<String> key) throws Refusal {
    if (tree.table().logsWholeRows() && !tree.logsWholeRows()) {
      List<Relation> partial =
          tree.leaves().stream().filter(leaf -> !leaf.logsWholeRows()).toList();
      String other =
          identityFor(tree.table(), key)
              .map(identity -> " or `" + statement(tree.table(), identity) + "`")
              .orElse("");
      throw Refusal.ofTable(
          tree.id(),
          "it has REPLICA IDENTITY FULL, which its partition " + partial.get(0).id() + " lacks",
          "Run " + statements(partial, List.of()) + other);
    }
  }

  private Refusal refusal(List<Relation> lacking, List<String> key) {
    Relation first = lacking.get(0);
    String subject = first.equals(tree.table()) ? "it" : "its partition " + first.id();
    String cause =
        key.isEmpty() || identityIndex(first).isEmpty()
            ? subject + " has no replica identity that tells which row was updated or deleted"
            : "%s has a replica identity that does not hold the key (%s)"
                .formatted(subject, String.join(", ", key));
    // FULL on a partitioned table calls for FULL on all of its partitions.
    boolean allFull = first.equals(tree.table()) && identityFor(first, key).isEmpty();
    return Refusal.ofTable(
        tree.id(),
        cause,
        "Run " + (allFull ? statements(lacking(List.of()), List.of()) : statements(lacking, key)));
  }

  private String statements(List<Relation> relations, List<String> key) {
    int more = relations.size() - MOST_STATEMENTS;
    return relations.stream()
            .limit(MOST_STATEMENTS)
            .map(relation -> statement(relation, identityFor(relation, key).orElse("FULL")))
            .collect(joining("; ", "`", "`"))
        + (more > 0 ? " and the same for " + more + " more partitions" : "");
  }

  private static String statement(Relation relation, String identity) {
    return "ALTER TABLE " + relation.sql() + " REPLICA IDENTITY " + identity;
  }

  /** A replica identity short of FULL that would hold the key. */
  private Optional<String> identityFor(Relation relation, List<String> key) {
    return indexesOf(relation).stream()
        .filter(index -> !key.isEmpty() && index.columns().containsAll(key))
        .findFirst()
        .map(index -> index.primary() ? "DEFAULT" : "USING INDEX " + index.sql());
  }

  private List<UniqueIndex> indexesOf(Relation relation) {
    return indexes.getOrDefault(relation.oid(), List.of());
  }
}
