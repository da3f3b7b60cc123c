package io.lakeferry.source.postgres.catalog;

import static io.lakeferry.source.SourceSettings.PRIMARY_KEY;
import static io.lakeferry.source.SourceSettings.TYPE_HINTS;

import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableId;
import io.lakeferry.source.SourceSettings;
import io.lakeferry.source.database.SourceColumn;
import io.lakeferry.source.database.TableShape;
import io.lakeferry.source.jdbc.ChunkRules;
import io.lakeferry.source.jdbc.Refusal;
import io.lakeferry.source.postgres.PostgresSettings;
import io.lakeferry.source.postgres.Sql;
import io.lakeferry.source.postgres.types.PgType;
import io.lakeferry.source.postgres.types.PgTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns what the catalog says of a table into its shape, or refuses it. */
final class Shapes {
  private static final Logger LOG = LoggerFactory.getLogger(Shapes.class);

  private final SourceSettings settings;
  private final boolean followsLog;
  private final String user;
  private final PgTypes types;
  private final Set<String> warned = ConcurrentHashMap.newKeySet();

  Shapes(PostgresSettings settings, PgTypes types) {
    this.settings = settings.source();
    this.user = Sql.quote(settings.user());
    this.types = types;
    this.followsLog = this.settings.passes().followsLog();
  }

  TableShape of(TableTree tree, CatalogReading reading) throws Refusal {
    checkStorage(tree);
    checkRights(tree.table());
    List<Attribute> attributes = reading.columnsOf(tree);
    List<String> configuredKey = settings.primaryKey(tree.id()).stream().distinct().toList();
    new ChunkRules(settings, tree.id()).checkNames(PRIMARY_KEY, configuredKey, attributes);
    Keys keys = new Keys(tree, reading.indexes());
    List<String> key = followsLog ? keys.choose(configuredKey) : keys.chooseFreely(configuredKey);
    if (reading.publication().isPresent()) {
      reading.publication().get().check(tree);
    }
    ChunkRules chunking = new ChunkRules(settings, tree.id());
    chunking.check(attributes, key);
    for (Attribute attribute : attributes) {
      if (followsLog && !reading.logs(attribute)) {
        // From version 18 on, publishing such a table makes the application's updates fail.
        boolean blocksUpdates = reading.majorVersion() >= 18 && keys.inIdentity(attribute.name());
        leaveOut(tree.id(), attribute, key.contains(attribute.name()) || blocksUpdates);
      }
    }
    return new TableShape(
        tree.identity(),
        columns(tree, reading),
        key,
        tree.segments(),
        !tree.table().partitioned(),
        chunking.splitsOutside(key) && !tree.logsWholeRows());
  }

  private void checkStorage(TableTree tree) throws Refusal {
    for (Relation leaf : tree.leaves()) {
      boolean itself = leaf.equals(tree.table());
      String subject = itself ? "it" : "its partition " + leaf.id();
      if (leaf.foreign()) {
        throw Refusal.ofTable(
            tree.id(),
            subject + " is a foreign table, whose rows and changes are on another server",
            itself ? "Mirror it from its own server" : "Detach that partition");
      }
      if (followsLog && leaf.unlogged()) {
        throw Refusal.ofTable(
            tree.id(), subject + " is unlogged", "Run `ALTER TABLE " + leaf.sql() + " SET LOGGED`");
      }
    }
  }

  private void checkRights(Relation table) throws Refusal {
    List<String> grants = new ArrayList<>();
    if (!table.schemaUsable()) {
      grants.add("GRANT USAGE ON SCHEMA " + Sql.quote(table.id().schema()) + " TO " + user);
    }
    if (!table.readable()) {
      grants.add("GRANT SELECT ON " + table.sql() + " TO " + user);
    }
    if (!grants.isEmpty()) {
      throw Refusal.ofUser(
          table.id(),
          "user " + user + " may not read it",
          "Run `" + String.join("; ", grants) + "`");
    }
    if (table.rowsHidden()) {
      throw Refusal.ofUser(
          table.id(),
          "row-level security can hide rows from user " + user,
          "Run `ALTER ROLE " + user + " BYPASSRLS`");
    }
  }

  private void leaveOut(TableId table, Attribute generated, boolean identifiesRows) throws Refusal {
    if (identifiesRows) {
      throw Refusal.ofTable(
          table,
          "the log omits generated column %s, by which its rows are identified"
              .formatted(generated.name()),
          "Give it a key and a replica identity of ordinary columns");
    }
    if (warned.add(Sql.quote(table) + generated.sql())) {
      LOG.warn(
          "Column {} of table {} is not mirrored: it is generated, and the log omits it.",
          generated.name(),
          table);
    }
  }

  private List<SourceColumn> columns(TableTree tree, CatalogReading reading) throws Refusal {
    List<Attribute> logged =
        reading.columnsOf(tree).stream()
            .filter(column -> !followsLog || reading.logs(column))
            .toList();
    if (logged.isEmpty()) {
      throw Refusal.ofTable(tree.id(), "it has no columns that the log shows", "Add one");
    }
    Map<String, LakeType> hints = settings.typeHints(tree.id());
    String hintsKey = ChunkRules.keyInUse(settings, tree.id(), TYPE_HINTS);
    if (!hintsKey.equals(TYPE_HINTS)) {
      new ChunkRules(settings, tree.id()).checkNames(TYPE_HINTS, hints.keySet(), logged);
    }
    List<SourceColumn> columns = new ArrayList<>();
    for (Attribute attribute : logged) {
      PgType type;
      try {
        type =
            types.resolve(
                attribute.typeOid(), attribute.typeModifier(), hints.get(attribute.name()));
      } catch (IllegalArgumentException e) {
        throw new Refusal(
            tree.id(),
            hintsKey,
            "%s does not suit column %s. %s".formatted(hintsKey, attribute.name(), e.getMessage()));
      }
      columns.add(
          new SourceColumn(
              new Column(
                  attribute.name(), type.lakeType(), !attribute.notNull() || type.mayReadAsNull()),
              attribute.number(),
              attribute.revision(),
              attribute.typeName(),
              type.family(),
              reading.backfilled(tree, attribute),
              type.isJson()));
    }
    return columns;
  }
}
