package io.lakeferry.source.postgres.catalog;

import io.lakeferry.common.config.Problem;
import io.lakeferry.common.model.TableId;
import io.lakeferry.source.TableFilter;
import io.lakeferry.source.postgres.PostgresSettings;

/** Why a table cannot be mirrored, with the setting under which validation reports it. */
final class Refusal extends Exception {
  private static final long serialVersionUID = 1L;

  private final String setting;

  Refusal(TableId table, String setting, String causeAndRemedy) {
    super("Cannot mirror table " + table + ": " + causeAndRemedy, null, false, false);
    this.setting = setting;
  }

  /** For a fault of the table itself, which the user may prefer to leave out. */
  static Refusal ofTable(TableId table, String cause, String remedy) {
    return avoidable(table, TableFilter.INCLUDE, cause, remedy);
  }

  /** For a right that the user lacks on the table. */
  static Refusal ofUser(TableId table, String cause, String remedy) {
    return avoidable(table, PostgresSettings.USER, cause, remedy);
  }

  private static Refusal avoidable(TableId table, String setting, String cause, String remedy) {
    return new Refusal(
        table,
        setting,
        "%s. %s, or leave the table out with %s.".formatted(cause, remedy, TableFilter.EXCLUDE));
  }

  Problem problem() {
    return new Problem(setting, String.valueOf(getMessage()));
  }
}
