package io.lakeferry.cli.demo;

import io.lakeferry.cli.servers.MongoServer;
import io.lakeferry.cli.servers.MySqlServer;
import io.lakeferry.cli.servers.MySqlServer.Flavor;
import io.lakeferry.cli.servers.PostgresServer;

/** A kind of database that the demo mirrors. */
public enum Source {
  POSTGRES("PostgreSQL"),
  MYSQL("MySQL"),
  MARIADB("MariaDB"),
  MONGODB("MongoDB");

  private final String title;

  Source(String title) {
    this.title = title;
  }

  public String title() {
    return title;
  }

  /** Starts a server, which has no trips yet. */
  public TripsDatabase start() {
    return switch (this) {
      case POSTGRES -> new PostgresTrips(PostgresServer.builder().start());
      case MYSQL -> new MySqlTrips(MySqlServer.builder(Flavor.MYSQL));
      case MARIADB -> new MySqlTrips(MySqlServer.builder(Flavor.MARIADB));
      case MONGODB -> new MongoTrips(MongoServer.builder());
    };
  }
}
