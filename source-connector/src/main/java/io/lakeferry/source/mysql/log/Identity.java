package io.lakeferry.source.mysql.log;

import io.lakeferry.source.jdbc.Queries;
import java.sql.Connection;
import java.sql.SQLException;

/** Names a database after a server that writes to it, which its replicas find in their GTIDs. */
final class Identity {
  private Identity() {}

  static String of(Head head) {
    if (head.mariaDb()) {
      return "mariadb:" + head.server();
    }
    String source =
        head.executed().contains(head.server())
            ? head.server()
            : head.gtids(head.executed()).busiest().orElse(head.server());
    return "mysql:" + source.split(":", -1)[0];
  }

  static boolean continues(Connection connection, Head head, String identity) throws SQLException {
    String server = identity.substring(identity.indexOf(':') + 1);
    if (!identity.startsWith(head.mariaDb() ? "mariadb:" : "mysql:")) {
      return false;
    }
    if (server.equals(head.server())) {
      return true;
    }
    if (!head.mariaDb()) {
      return head.executed().contains(server);
    }
    String state =
        Queries.one(connection, "SELECT @@global.gtid_binlog_state", row -> row.getString(1));
    return !head.numbersLike(server) && state.contains("-" + server.split("/", -1)[0] + "-");
  }
}
