package io.lakeferry.source.mysql;

import io.lakeferry.source.DatabaseSourceTask;
import io.lakeferry.source.envelope.Dialect;

/** The task of {@link MySqlSourceConnector}. */
public final class MySqlSourceTask extends DatabaseSourceTask {
  public MySqlSourceTask() {
    super(MySqlSourceConnector.KIND, Dialect.MYSQL);
  }
}
