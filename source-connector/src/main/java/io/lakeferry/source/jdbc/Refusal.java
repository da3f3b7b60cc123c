package io.lakeferry.source.jdbc;

import io.lakeferry.common.config.Problem;
import io.lakeferry.common.model.TableId;
import io.lakeferry.source.TableFilter;

/** Why a table cannot be mirrored, with the setting under which validation reports it. */
public final class Refusal extends Exception {
  private static final long serialVersionUID = 1L;

  private final String setting;

  public Refusal(TableId table, String setting, String causeAndRemedy) {
    super("Cannot mirror table " + table + ": " + causeAndRemedy, null, false, false);
    this.setting = setting;
  }

  /** For a fault of the table itself, which the user may prefer to leave out. */
  public static Refusal ofTable(TableId table, String cause, String remedy) {
    return avoidable(table, TableFilter.INCLUDE, cause, remedy);
  }

  /** For a right that the user lacks on the table. */
  public static Refusal ofUser(TableId table, String cause, String remedy) {
    return avoidable(table, ServerSettings.USER, cause, remedy);
  }

  private static Refusal avoidable(TableId table, String setting, String cause, String remedy) {
    return new Refusal(
        table,
        setting,
        "%s. %s, or leave the table out with %s.".formatted(cause, remedy, TableFilter.EXCLUDE));
  }

  public Problem problem() {
    return new Problem(setting, String.valueOf(getMessage()));
  }
}
