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
import java.util.List;
import java.util.Optional;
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

  public MySqlCatalog(MySqlSettings settings, Connections connections) {
    this.settings = settings;
    this.connections = connections;
  }

  @Override
  public List<TableStatus> list() {
    return findAll().stream().map(Finding::status).toList();
  }

  public List<Finding> findAll() {
    return examine(
        connections.with(
            connection ->
                Queries.list(
                    connection, NAMES, row -> new TableId(row.getString(1), row.getString(2)))));
  }

  @Override
  public Optional<TableStatus> describe(TableId table) {
    return examine(List.of(table)).stream().findFirst().map(Finding::status);
  }

  private List<Finding> examine(List<TableId> tables) {
    Scope scope = new Scope(tables.stream().filter(settings::selects).collect(Collectors.toSet()));
    return connections
        .with(connection -> Definition.read(connection, scope, connections.mariaDb()))
        .stream()
        .map(this::judge)
        .toList();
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
