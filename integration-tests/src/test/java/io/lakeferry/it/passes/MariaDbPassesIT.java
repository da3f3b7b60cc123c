package io.lakeferry.it.passes;

import io.lakeferry.cli.servers.MySqlServer;
import io.lakeferry.it.SharedMySql;
import org.junit.jupiter.api.AfterAll;

/** On a server without a binlog. */
class MariaDbPassesIT extends MySqlPassesIT {
  private final MySqlServer server =
      SharedMySql.likeShared(MySqlServer.Flavor.MARIADB)
          .setting("log_bin", null)
          .setting("log_slave_updates", null)
          .start();

  @AfterAll
  void stop() {
    server.close();
  }

  @Override
  MySqlServer server() {
    return server;
  }
}
