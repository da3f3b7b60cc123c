package io.lakeferry.source.postgres;

import io.lakeferry.source.DatabaseSourceTask;

/** The task of {@link PostgresSourceConnector}. */
public final class PostgresSourceTask extends DatabaseSourceTask {
  public PostgresSourceTask() {
    super(PostgresSourceConnector.KIND);
  }
}
