package io.lakeferry.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakeferry.demo.TripsDatabase;
import io.lakeferry.source.jdbc.Queries;
import io.lakeferry.testkit.PostgresServer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;

/** The peer on a table's changes. It keeps its worker from run to run, as Lakeferry does. */
final class PeersChanges implements AutoCloseable {
  private static final int FIRST_CHANGES = 10;

  private final PostgresServer server;
  private final Churn churn;
  private final Contender<IcebergTrips> peer;
  private final Churn.Tally start;

  /** Makes the peer's slot. Its connectors only run within {@link #catchUp}. */
  PeersChanges(Bench bench, PostgresServer server, TripsDatabase database, Churn churn) {
    this.server = server;
    this.churn = churn;
    peer = bench.stock(database);
    start = churn.tally();
    peer.source.putAll(StockPipeline.ONLY_CHANGES);
    peer.configure();
    await().atMost(Duration.ofMinutes(2)).until(this::isStreaming);
    peer.stopConnectors();
  }

  /** Drains what was written since the last call, and checks that the peer appended all of it. */
  Contender.Lap catchUp() throws SQLException, IOException {
    if (churn.tally().equals(start)) {
      churn.commit(FIRST_CHANGES);
    }
    Churn.Tally due = churn.tally().since(start);
    Contender.Lap lap = peer.resume(peer.lake::writtenRows, due.changes());
    peer.stopConnectors();
    assertThat(peer.lake.tally()).isEqualTo(due);
    return lap;
  }

  private boolean isStreaming() throws SQLException {
    return ask(
        "SELECT count(*) > 0 FROM pg_replication_slots JOIN pg_stat_replication ON pid = active_pid"
            + " WHERE slot_name = ? AND state = 'streaming'");
  }

  private boolean ask(String aboutTheSlot) throws SQLException {
    try (Connection connection = server.connect("postgres")) {
      return Queries.one(connection, aboutTheSlot, row -> row.getBoolean(1), peer.prefix());
    }
  }

  @Override
  public void close() {
    peer.close();
    await()
        .ignoreExceptions()
        .until(() -> ask("SELECT pg_drop_replication_slot(?::name) IS NOT NULL"));
  }
}
