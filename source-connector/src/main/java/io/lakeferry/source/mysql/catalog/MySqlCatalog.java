package io.lakeferry.source.mysql.catalog;

import io.lakeferry.common.config.Problem;
import io.lakeferry.common.model.TableId;
import io.lakeferry.source.database.TableCatalog;
import io.lakeferry.source.database.TableStatus;
import io.lakeferry.source.jdbc.Queries;
import io.lakeferry.source.jdbc.Refusal;
import io.lakeferry.source.mysql.Connections;
import io.lakeferry.source.mysql.MySqlSettings;
import io.lakeferry.source.mysql.types.Declaration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The selected tables, among those on which the user has some right. */
public final class MySqlCatalog implements TableCatalog {
  private static final String NAMES =
      "SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES";

  /** The binlog needs no telling which tables to cover. */
  private static final Optional<String> LOGGED = Optional.of("binlog");

  /** A table's status, and for one that is refused the setting to blame. */
  public record Finding(TableStatus status, Optional<Problem> refusal) {}

  private final MySqlSettings settings;
  private final Connections connections;
  private volatile Map<TableId, Definition> lastListed = Map.of();

  public MySqlCatalog(MySqlSettings settings, Connections connections) {
    this.settings = settings;
    this.connections = connections;
  }

  @Override
  public List<TableStatus> list() {
    return findAll().stream().map(Finding::status).toList();
  }

  public List<Finding> findAll() {
    Map<TableId, Definition> tables =
        read(
            connections.with(
                connection ->
                    Queries.list(
                        connection,
                        NAMES,
                        row -> new TableId(row.getString(1), row.getString(2)))));
    if (connections.mariaDb()) {
      confirmChanges(tables);
    }
    return tables.values().stream()
        .sorted(Comparator.comparing(table -> table.id().toString()))
        .map(this::judge)
        .toList();
  }

  /**
   * MariaDB lists files, and misses a table or its indexes while DDL swaps them. Asked for one
   * table by name, it waits instead.
   */
  private void confirmChanges(Map<TableId, Definition> tables) {
    Map<TableId, Definition> before = lastListed;
    Set<TableId> names = new HashSet<>(before.keySet());
    names.addAll(tables.keySet());
    for (TableId name : names) {
      Definition old = before.get(name);
      Definition now = tables.get(name);
      if (now == null || (old == null ? now.indexes().isEmpty() : !old.equals(now))) {
        tables.remove(name);
        tables.putAll(read(List.of(name)));
      }
    }
    lastListed = Map.copyOf(tables);
  }

  @Override
  public Optional<TableStatus> describe(TableId table) {
    return Optional.ofNullable(read(List.of(table)).get(table)).map(found -> judge(found).status());
  }

  private Map<TableId, Definition> read(List<TableId> tables) {
    Scope scope = new Scope(tables.stream().filter(settings::selects).collect(Collectors.toSet()));
    Map<TableId, Definition> found = new HashMap<>();
    connections
        .with(connection -> Definition.read(connection, scope, connections.mariaDb()))
        .forEach(table -> found.put(table.id(), table));
    return found;
  }

  private Finding judge(Definition table) {
    try {
      return new Finding(
          new TableStatus.Usable(table.id(), new Shapes(settings).of(table), LOGGED),
          Optional.empty());
    } catch (Refusal refusal) {
      return new Finding(
          new TableStatus.Refused(table.id(), refusal.problem().message()),
          Optional.of(refusal.problem()));
    }
  }

  @Override
  public long sizeInBytes(TableId table) {
    return connections.with(connection -> Statistics.of(connection, table)).bytes();
  }

  @Override
  public boolean keepsValues(String oldSourceType, String newSourceType) {
    return Declaration.parse(oldSourceType).fitsIn(Declaration.parse(newSourceType));
  }

  /** Shapes have no segments, since the binlog shows what happens to partitions. */
  @Override
  public boolean arrivedWithRows(TableId table, String segment) {
    return false;
  }
}
