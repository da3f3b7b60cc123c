package io.lakeferry.source.mysql.catalog;

import static io.lakeferry.source.SourceSettings.PRIMARY_KEY;
import static io.lakeferry.source.SourceSettings.TYPE_HINTS;

import io.lakeferry.common.model.LakeType;
import io.lakeferry.source.database.SourceColumn;
import io.lakeferry.source.database.TableShape;
import io.lakeferry.source.jdbc.ChunkRules;
import io.lakeferry.source.jdbc.Refusal;
import io.lakeferry.source.mysql.MySqlSettings;
import io.lakeferry.source.mysql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Turns what the catalog says of a table into its shape, or refuses it. */
record Shapes(MySqlSettings settings) {
  TableShape of(Definition table) throws Refusal {
    checkStorage(table);
    if (!table.readable()) {
      throw Refusal.ofUser(
          table.id(),
          "user " + settings.user() + " may not read all of its columns",
          "Run `GRANT SELECT ON %s TO %s`"
              .formatted(Sql.quote(table.id()), Sql.literal(settings.user())));
    }
    checkColumns(table);
    ChunkRules rules = new ChunkRules(settings.source(), table.id());
    List<String> key = settings.source().primaryKey(table.id()).stream().distinct().toList();
    rules.checkNames(PRIMARY_KEY, key, table.fields());
    if (key.isEmpty()) {
      key =
          table.indexes().stream()
              .filter(index -> index.identifies(table.fields()))
              .findFirst()
              .map(Index::columns)
              .orElse(List.of());
    }
    rules.check(table.fields(), key);
    // The binlog shows what replaces, truncates or rebuilds a table, and its changes are whole
    // rows.
    return new TableShape(table.id().toString(), columns(table, rules), key, Map.of(), true, false);
  }

  private void checkStorage(Definition table) throws Refusal {
    String alter = "Run `ALTER TABLE " + Sql.quote(table.id());
    if (table.engine().isEmpty()) {
      throw Refusal.ofTable(table.id(), "the server cannot open it", "Repair it");
    }
    if (!settings.source().passes().followsLog()) {
      return;
    }
    if (!table.engine().equalsIgnoreCase("InnoDB")) {
      throw Refusal.ofTable(
          table.id(),
          "its engine is "
              + table.engine()
              + ", and only InnoDB's transactions are known to agree with the binlog",
          alter + " ENGINE=InnoDB`");
    }
    if (table.kind().equals("SYSTEM VERSIONED")) {
      throw Refusal.ofTable(
          table.id(),
          "it is system-versioned, so the binlog mixes its history with its rows",
          alter + " DROP SYSTEM VERSIONING`");
    }
  }

  /** MariaDB marks these two kinds of storage by a comment after the type. */
  private static void checkColumns(Definition table) throws Refusal {
    for (Field field : table.fields()) {
      String marks = field.typeName().substring(field.typeName().lastIndexOf(')') + 1);
      if (marks.contains("COMPRESSED")) {
        throw Refusal.ofTable(
            table.id(),
            "column " + field.name() + " is COMPRESSED, and cannot be read from the binlog",
            "Define it without that attribute");
      }
      if (marks.contains("mariadb-5.3")) {
        throw Refusal.ofTable(
            table.id(),
            "column " + field.name() + " has the time format of MariaDB 5.3",
            "Run `ALTER TABLE "
                + Sql.quote(table.id())
                + " FORCE` with mysql56_temporal_format on");
      }
    }
  }

  private List<SourceColumn> columns(Definition table, ChunkRules rules) throws Refusal {
    Map<String, LakeType> hints = settings.source().typeHints(table.id());
    String hintsKey = ChunkRules.keyInUse(settings.source(), table.id(), TYPE_HINTS);
    if (!hintsKey.equals(TYPE_HINTS)) {
      rules.checkNames(TYPE_HINTS, hints.keySet(), table.fields());
    }
    List<SourceColumn> columns = new ArrayList<>();
    for (Field field : table.fields()) {
      try {
        columns.add(field.mirroredAs(field.type().lakeType(hints.get(field.name()))));
      } catch (IllegalArgumentException e) {
        throw new Refusal(
            table.id(),
            hintsKey,
            "%s does not suit column %s. %s".formatted(hintsKey, field.name(), e.getMessage()));
      }
    }
    return columns;
  }
}
