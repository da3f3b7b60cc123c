package io.lakeferry.source.mysql.log.ddl;

import io.lakeferry.common.model.TableId;
import io.lakeferry.source.database.LogEvent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the tables that a statement changes. */
public final class Statements {
  private static final String HARMLESS =
      "GRANT REVOKE FLUSH ANALYZE OPTIMIZE SET INSTALL UNINSTALL SAVEPOINT RELEASE";
  private static final String TABLE = "TABLE TABLES";

  private final Query query;
  private final Set<TableId> known;
  private final Function<TableId, @Nullable TableDefinition> definitions;
  private final Tokens in;

  public Statements(
      Query query, Set<TableId> known, Function<TableId, @Nullable TableDefinition> definitions) {
    this.query = query;
    this.known = known;
    this.definitions = definitions;
    in = Lexer.split(query);
  }

  public List<Effect> effects() {
    try {
      if (in.take("SET", "STATEMENT")) {
        in.seek("FOR");
      }
      if (in.done() || in.at(HARMLESS)) {
        return List.of();
      }
      if (!in.at("CREATE ALTER DROP RENAME TRUNCATE REPAIR")) {
        return ofRowsLoggedAsStatement();
      }
      if (query.failed() || in.at("REPAIR")) {
        throw new Tokens.Unfollowable();
      }
      return ofDdl();
    } catch (Tokens.Unfollowable e) {
      Set<String> names = names();
      return known.stream()
          .filter(table -> names.contains(table.table().toLowerCase(Locale.ROOT)))
          .map(table -> Effect.rewritten(table, String.valueOf(e.getMessage())))
          .toList();
    }
  }

  private List<Effect> ofDdl() {
    if (in.take("TRUNCATE")) {
      in.take(TABLE);
      return List.of(Effect.truncated(table(in)));
    }
    if (in.take("DROP", "DATABASE SCHEMA")
        || in.take("CREATE", "OR", "REPLACE", "DATABASE SCHEMA")) {
      in.take("IF", "EXISTS");
      String database = in.name();
      return known.stream()
          .filter(table -> table.schema().equalsIgnoreCase(database))
          .map(Effect::replaced)
          .toList();
    }
    if (in.take("CREATE", TABLE) || in.take("CREATE", "OR", "REPLACE", TABLE)) {
      // This one is logged even if the table exists. If it did not, its DROP has been seen.
      return in.take("IF", "NOT", "EXISTS") ? List.of() : List.of(Effect.replaced(table(in)));
    }
    if (in.take("DROP RENAME", TABLE)) {
      in.take("IF", "EXISTS");
      Set<TableId> tables = new LinkedHashSet<>();
      for (Tokens part : in.list()) {
        tables.add(table(part));
        if (part.seek("TO")) {
          tables.add(table(part));
        }
      }
      return tables.stream().map(Effect::replaced).toList();
    }
    boolean alters = in.take("ALTER");
    boolean ignores = false;
    while (in.at("ONLINE IGNORE")) {
      ignores |= in.next().is("IGNORE");
    }
    return alters && in.take(TABLE) ? ofAlter(ignores) : List.of();
  }

  private List<Effect> ofAlter(boolean ignores) {
    in.take("IF", "EXISTS");
    TableId table = table(in);
    if (in.take("WAIT")) {
      in.next();
    }
    in.take("NOWAIT");
    List<Effect> effects = new ArrayList<>();
    for (Tokens clause : in.rest().list()) {
      if (clause.take("RENAME") && !clause.at("COLUMN INDEX KEY")) {
        clause.take("TO AS =");
        return List.of(Effect.replaced(table), Effect.replaced(table(clause)));
      }
      if (clause.seek("TABLE")) {
        effects.add(Effect.rewritten(table(clause), "it traded rows with a partition"));
      }
    }
    Map<String, String> renamed = renamedColumns(in.rest());
    TableDefinition before = definitions.apply(table);
    try {
      if (before == null || ignores) {
        throw new Tokens.Unfollowable();
      }
      effects.add(new Alteration(query, before).apply(table, in));
    } catch (Tokens.Unfollowable e) {
      effects.add(Effect.rewritten(table, String.valueOf(e.getMessage())).renaming(renamed));
    }
    return effects;
  }

  /** The catalog cannot tell a renamed column from a new one, and a mask has to follow it. */
  private static Map<String, String> renamedColumns(Tokens clauses) {
    Map<String, String> renamed = new HashMap<>();
    for (Tokens clause : clauses.list()) {
      if (clause.take("RENAME", "COLUMN") || clause.take("CHANGE")) {
        clause.take("COLUMN");
        clause.take("IF", "EXISTS");
        String from = clause.name();
        clause.take("TO");
        renamed.put(from, clause.name());
      }
    }
    return renamed;
  }

  /** Through triggers, views and functions it may have changed tables that it does not name. */
  private List<Effect> ofRowsLoggedAsStatement() {
    Set<String> names = names();
    names.add(query.database().toLowerCase(Locale.ROOT));
    String reason =
        "the binlog has a statement in place of rows (every session needs binlog_format=ROW)";
    return known.stream()
        .filter(table -> names.contains(table.schema().toLowerCase(Locale.ROOT)))
        .map(table -> new Effect(table, false, null, LogEvent.Altered.Extent.REWRITTEN, reason))
        .toList();
  }

  private Set<String> names() {
    return in.all().stream()
        .filter(token -> token.kind() != Tokens.Kind.STRING)
        .map(token -> token.text().toLowerCase(Locale.ROOT))
        .collect(Collectors.toCollection(HashSet::new));
  }

  private TableId table(Tokens tokens) {
    return tokens.table(query.database());
  }
}
