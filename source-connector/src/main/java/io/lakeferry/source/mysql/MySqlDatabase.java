package io.lakeferry.source.mysql;

import io.lakeferry.common.config.Problem;
import io.lakeferry.common.config.Settings;
import io.lakeferry.source.database.ChangeLog;
import io.lakeferry.source.database.ChunkSource;
import io.lakeferry.source.database.Database;
import io.lakeferry.source.database.TableCatalog;
import java.util.List;

/** A MySQL server, version 8 or later, or a MariaDB server, version 10.11 or later. */
public final class MySqlDatabase implements Database {
  private final MySqlSettings settings;
  private final Connections connections;

  public MySqlDatabase(Settings config) {
    settings = new MySqlSettings(config);
    connections = new Connections(settings);
  }

  @Override
  public TableCatalog catalog() {
    throw new UnsupportedOperationException();
  }

  @Override
  public ChunkSource chunks() {
    throw new UnsupportedOperationException();
  }

  @Override
  public ChangeLog log() {
    throw new UnsupportedOperationException();
  }

  @Override
  public List<Problem> validate() {
    throw new UnsupportedOperationException();
  }

  @Override
  public void close() {
    connections.close();
  }
}
