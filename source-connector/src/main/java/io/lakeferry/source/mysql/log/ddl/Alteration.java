package io.lakeferry.source.mysql.log.ddl;

import io.lakeferry.common.model.TableId;
import io.lakeferry.source.database.LogEvent;
import io.lakeferry.source.mysql.types.ColumnType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Applies the clauses of ALTER TABLE that leave a table's rows as they are, and refuses the rest.
 */
final class Alteration {
  private static final String INDEXES =
      "INDEX KEY UNIQUE FULLTEXT SPATIAL FOREIGN CHECK CONSTRAINT PRIMARY";
  private static final String OPTIONS =
      "ALGORITHM LOCK FORCE ENABLE DISABLE WITH WITHOUT AUTO_INCREMENT COMMENT ROW_FORMAT KEY_BLOCK_SIZE"
          + " STATS_PERSISTENT STATS_AUTO_RECALC STATS_SAMPLE_PAGES COMPRESSION ENCRYPTION TABLESPACE"
          + " DEFAULT CHARSET CHARACTER COLLATE ENGINE";

  private final Query query;
  private final TableDefinition before;
  private final List<ColumnDefinition> columns;
  private final List<String> dropped;
  private String charset;
  private @Nullable String backfilled;

  Alteration(Query query, TableDefinition before) {
    this.query = query;
    this.before = before;
    columns = new ArrayList<>(before.columns());
    dropped = new ArrayList<>(before.dropped());
    charset = before.charset();
  }

  Effect apply(TableId table, Tokens in) {
    // A new default holds for the statement's columns, wherever it stands.
    in.rest().list().stream().filter(clause -> clause.at(OPTIONS)).forEach(this::options);
    for (Tokens clause : in.list()) {
      if (clause.at("ORDER ANALYZE OPTIMIZE REBUILD CHECK")) {
        break;
      }
      if (!clause.done() && !clause.at(OPTIONS)) {
        clause(clause);
      }
    }
    TableDefinition after =
        new TableDefinition(List.copyOf(columns), charset, before.key(), List.copyOf(dropped));
    return backfilled == null
        ? new Effect(table, true, after, null, "")
        : new Effect(
            table,
            true,
            after,
            LogEvent.Altered.Extent.BACKFILLED,
            "column " + backfilled + " was added with a default");
  }

  private void options(Tokens in) {
    while (!in.done()) {
      if (in.take("CHARSET COLLATE") || in.take("CHARACTER", "SET")) {
        in.take("=");
        if (in.at("DEFAULT")) {
          throw new Tokens.Unfollowable();
        }
        charset = TableDefinition.charsetOf(in.name(), charset);
      } else if (in.take("ENGINE")) {
        in.take("=");
        if (!in.name().equalsIgnoreCase("InnoDB")) {
          throw new Tokens.Unfollowable("its engine changed");
        }
      } else if (in.next().is("VERSIONING")) {
        throw new Tokens.Unfollowable();
      }
    }
  }

  private void clause(Tokens in) {
    boolean regroups = in.at("PARTITION REMOVE COALESCE REORGANIZE") && !in.rest().seek("IN");
    if (regroups || in.take("ADD", "PARTITION") || in.take("ADD DROP ALTER RENAME", INDEXES)) {
      return;
    }
    if (in.peek(1).is("PARTITION")) {
      throw new Tokens.Unfollowable("a partition was truncated, dropped or exchanged");
    }
    Tokens.Token verb = in.next();
    if (!in.take("COLUMN") && (in.take("SYSTEM", "VERSIONING") || in.take("PERIOD", "FOR"))) {
      throw new Tokens.Unfollowable();
    }
    boolean optional = in.take("IF", "EXISTS") || in.take("IF", "NOT", "EXISTS");
    if (verb.is("ADD")) {
      (in.take("(") ? in.list() : List.of(in)).forEach(column -> add(column, optional));
      return;
    }
    if (!verb.is("DROP MODIFY CHANGE ALTER RENAME")) {
      throw new Tokens.Unfollowable();
    }
    String name = in.peek(0).text();
    if (optional && indexOf(name) < 0) {
      return;
    }
    int index = existing(name);
    if (verb.is("DROP")) {
      dropped.add(columns.remove(index).name().toLowerCase(Locale.ROOT));
    } else if (verb.is("RENAME")) {
      throw new Tokens.Unfollowable("column " + name + " was renamed");
    } else if (verb.is("ALTER")) {
      if (before.columns().stream().noneMatch(old -> old.name().equalsIgnoreCase(name))) {
        backfilled = name;
      }
    } else {
      if (verb.is("CHANGE")) {
        in.next();
      }
      modify(index, new ColumnClause(query, in, charset));
    }
  }

  private void add(Tokens in, boolean unlessPresent) {
    if (in.at(INDEXES)) {
      return;
    }
    ColumnClause clause = new ColumnClause(query, in, charset);
    ColumnDefinition column = clause.column();
    if (indexOf(column.name()) >= 0) {
      if (unlessPresent) {
        return;
      }
      throw new Tokens.Unfollowable();
    }
    if (dropped.contains(column.name().toLowerCase(Locale.ROOT))) {
      throw new Tokens.Unfollowable("column " + column.name() + " was dropped and added again");
    }
    columns.add(place(clause, columns.size()), column);
    if (clause.fillsOldRows()) {
      backfilled = column.name();
    }
  }

  private void modify(int index, ColumnClause clause) {
    ColumnDefinition old = columns.remove(index);
    ColumnDefinition now = clause.column();
    if (!old.name().equals(now.name())) {
      throw new Tokens.Unfollowable("column " + old.name() + " was renamed");
    }
    if (place(clause, index) != index) {
      throw new Tokens.Unfollowable("its columns were reordered");
    }
    // Outside strict mode, and in a TIMESTAMP always, NOT NULL replaces the NULLs.
    boolean fillsNulls =
        old.nullable()
            && !now.nullable()
            && (!query.strict() || now.declared().type().kind() == ColumnType.Kind.TIMESTAMP);
    if (!old.declared().fitsIn(now.declared())
        || fillsNulls
        || now.computed()
        || (now.numbered() && !old.numbered())) {
      throw new Tokens.Unfollowable(
          "column " + old.name() + " was altered and its values rewritten");
    }
    columns.add(index, now);
  }

  private int place(ColumnClause clause, int otherwise) {
    String after = clause.after();
    return clause.first() ? 0 : after == null ? otherwise : existing(after) + 1;
  }

  private int existing(String name) {
    int index = indexOf(name);
    if (index < 0) {
      throw new Tokens.Unfollowable();
    }
    return index;
  }

  private int indexOf(String name) {
    return IntStream.range(0, columns.size())
        .filter(i -> columns.get(i).name().equalsIgnoreCase(name))
        .findFirst()
        .orElse(-1);
  }
}
