package io.lakeferry.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakeferry.demo.PostgresTrips;
import io.lakeferry.demo.TripsDatabase;
import io.lakeferry.source.jdbc.Queries;
import io.lakeferry.testkit.PostgresServer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;

/** A loaded PostgreSQL table drains a backlog and then follows a steady stream, run after run. */
final class Changes {

  private final Bench bench;
  private final Figures figures;
  private final PostgresServer server;
  private long lastBacklogsEnd;

  Changes(Bench bench, PostgresServer server) {
    this.bench = bench;
    this.server = server;
    figures = bench.figures;
  }

  void measure() throws SQLException, IOException {
    try (TripsDatabase database = new PostgresTrips(server);
        Contender<IcebergTrips> ours = bench.ours(database)) {
      database.create(Options.ROWS);
      ours.load(Options.ROWS);
      LakePosition position = new LakePosition(ours.lake.table());
      try (Churn churn = new Churn(server.connect("postgres"), Options.ROWS);
          PeersChanges peer =
              Options.PEER_LOADS > 0 ? new PeersChanges(bench, server, database, churn) : null) {
        for (int run = 0; run < Options.RUNS; run++) {
          drain(ours, peer, position, churn);
          commitEvery("500", ours);
          new Latency(figures, position, churn).measure();
        }
      }
      Comparison comparison = Comparison.of(database, ours.lake::digest);
      assertThat(comparison.lake()).isEqualTo(comparison.source());
    }
  }

  /** Both drain the very same stretch of the log, one after the other. */
  private void drain(Contender<?> ours, PeersChanges peer, LakePosition position, Churn churn)
      throws SQLException, IOException {
    if (peer != null) {
      peer.catchUp();
    }
    await().atMost(Duration.ofMinutes(3)).until(() -> slotsAreBeyond(lastBacklogsEnd));
    commitEvery(StockPipeline.COMMIT_INTERVAL_MS, ours);
    ours.stopConnectors();
    await().atMost(Duration.ofMinutes(1)).ignoreExceptions().until(this::forgetConfirmedLog);
    long end = churn.writeBacklog(Options.CHANGES);
    lastBacklogsEnd = end;
    double peers = peer == null ? 0 : noted("Backlog, the peer", peer.catchUp());
    double seconds = noted("Backlog, Lakeferry", ours.resume(position, end));
    if (peer != null) {
      figures.add(Target.BACKLOG.figure, peers / seconds);
    }
  }

  private boolean slotsAreBeyond(long position) throws SQLException {
    return askOfSlots("bool_and(confirmed_flush_lsn - '0/0' >= ?)", position);
  }

  /** Or the server would read the last backlog's log again on its way to this one. */
  private boolean forgetConfirmedLog() throws SQLException {
    return askOfSlots("count(pg_replication_slot_advance(slot_name, confirmed_flush_lsn)) > 0");
  }

  private boolean askOfSlots(String aggregate, Object... values) throws SQLException {
    try (Connection connection = server.connect("postgres")) {
      String sql = "SELECT " + aggregate + " FROM pg_replication_slots";
      return Queries.one(connection, sql, row -> row.getBoolean(1), values);
    }
  }

  private double noted(String subject, Contender.Lap lap) {
    lap.addTo(figures, subject, Options.CHANGES);
    return lap.seconds();
  }

  private static void commitEvery(String milliseconds, Contender<?> ours) {
    ours.sink.put("commit.interval.ms", milliseconds);
    ours.configure();
  }
}
