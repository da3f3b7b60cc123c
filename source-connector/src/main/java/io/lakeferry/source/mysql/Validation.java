package io.lakeferry.source.mysql;

import io.lakeferry.common.config.Problem;
import io.lakeferry.common.model.TableId;
import io.lakeferry.source.database.TableStatus;
import io.lakeferry.source.database.UnavailableException;
import io.lakeferry.source.jdbc.TableProblems;
import io.lakeferry.source.mysql.catalog.Cascade;
import io.lakeferry.source.mysql.catalog.Grants;
import io.lakeferry.source.mysql.catalog.MySqlCatalog;
import io.lakeferry.source.mysql.catalog.MySqlCatalog.Finding;
import io.lakeferry.source.mysql.catalog.Scope;
import io.lakeferry.source.mysql.load.LogCut;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.connect.errors.ConnectException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks the settings against the server. It changes nothing. */
record Validation(
    MySqlSettings settings,
    Connections connections,
    MySqlCatalog catalog,
    Supplier<List<Problem>> logProblems) {
  private static final Logger LOG = LoggerFactory.getLogger(Validation.class);

  List<Problem> problems() {
    List<Problem> unused = new ArrayList<>(settings.storeProblems());
    unused.addAll(settings.modeProblems());
    return unused.isEmpty() ? serverProblems() : unused;
  }

  private List<Problem> serverProblems() {
    try {
      ServerVersion version = connections.version();
      if (!(version.mariaDb() ? version.atLeast(10, 11, 0) : version.atLeast(8, 0, 0))) {
        return List.of(
            new Problem(
                MySqlSettings.HOSTNAME,
                "The server runs "
                    + version
                    + ". Upgrade it to MySQL 8 or MariaDB 10.11, or later."));
      }
      List<Problem> problems =
          new ArrayList<>(settings.source().passes().followsLog() ? logProblems.get() : List.of());
      problems.addAll(tableProblems(catalog.findAll()));
      return problems;
    } catch (UnavailableException | ConnectException e) {
      return List.of(
          e.getCause() instanceof SQLException cause
              ? new LoginProblems(settings).explain(cause)
              : new Problem(MySqlSettings.HOSTNAME, e.getMessage() + " Try again."));
    }
  }

  private List<Problem> tableProblems(List<Finding> tables) {
    if (tables.isEmpty()) {
      return List.of(
          TableProblems.noneSelected(
              "on which user " + settings.user() + " has been granted SELECT", "shop"));
    }
    List<Problem> ofSelection =
        TableProblems.ofSelection(
            settings, tables.stream().map(found -> found.status().id()).toList());
    if (!ofSelection.isEmpty()) {
      return ofSelection;
    }
    if (!settings.source().passes().followsLog()) {
      return TableProblems.firstOf(
          tables.stream().flatMap(found -> found.refusal().stream()).toList());
    }
    boolean mayLock = connections.with(Grants::read).mayLockSome();
    List<Problem> refused = new ArrayList<>();
    Set<TableId> usable = new HashSet<>();
    for (Finding found : tables) {
      found.refusal().ifPresent(refused::add);
      if (found.status() instanceof TableStatus.Usable table) {
        usable.add(table.id());
        if (table.shape().key().isEmpty() && !mayLock) {
          refused.add(new Problem(MySqlSettings.USER, LogCut.cannotLock(table.id())));
        }
      }
    }
    for (Cascade cascade :
        connections.with(connection -> Cascade.of(connection, new Scope(usable)))) {
      LOG.warn(
          "Foreign key {} of table {} cascades. The binlog omits the changes that it makes, so the lake misses them until a full.refresh. Let the application change those rows itself.",
          cascade.constraint(),
          cascade.table());
    }
    return TableProblems.firstOf(refused);
  }
}
