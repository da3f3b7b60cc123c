package io.lakeferry.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakeferry.cli.demo.Comparison;
import io.lakeferry.cli.demo.IcebergTrips;
import io.lakeferry.cli.demo.PostgresTrips;
import io.lakeferry.cli.demo.TripsDatabase;
import io.lakeferry.cli.servers.PostgresServer;
import io.lakeferry.source.jdbc.Queries;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;

/** A loaded PostgreSQL table drains a backlog and then follows a steady stream, run after run. */
final class Changes {
  private static final int BACKLOG_TRANSACTION = 100;
  private static final String PEER_COLD = "Backlog on a cold worker, the peer: s";

  /** The peer's share of the rows would be too short a run here. */
  private static final long PEERS_CHANGES =
      Math.min(
          Options.CHANGES,
          Math.round(Options.ROWS * Options.PEER_SHARE * 0.006) * BACKLOG_TRANSACTION);

  private final Bench bench;
  private final Figures figures;
  private final PostgresServer server;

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
      try (Churn churn = new Churn(server.connect("postgres"), Options.ROWS)) {
        for (int run = 0; run < Options.RUNS; run++) {
          drain(database, ours, position, churn);
          ours.sink.put("commit.interval.ms", "1000");
          ours.configure();
          new Latency(figures, position, churn).measure();
        }
        drainOnAColdWorker(ours, position, churn);
      }
      Comparison comparison = Comparison.of(database, ours.lake::digest);
      assertThat(comparison.lake()).isEqualTo(comparison.source());
    }
  }

  private void drain(TripsDatabase database, Contender<?> ours, LakePosition position, Churn churn)
      throws SQLException, IOException {
    stop(ours);
    long before = churn.tally().changes();
    double peersSpeed = PEERS_CHANGES > 0 ? peersSpeed(database, churn) : 0;
    long end = write(churn, Options.CHANGES - (churn.tally().changes() - before));

    Contender.Lap lap = ours.resume(position, end);
    figures.add("Backlog, Lakeferry: s", lap.seconds());
    figures.add("Backlog, Lakeferry: rows a second", Options.CHANGES / lap.seconds());
    lap.addCosts(figures, "Backlog, Lakeferry", Options.CHANGES);
    if (peersSpeed > 0) {
      figures.add(Target.BACKLOG.figure, Options.CHANGES / lap.seconds() / peersSpeed);
    }
  }

  private void drainOnAColdWorker(Contender<?> ours, LakePosition position, Churn churn)
      throws SQLException {
    stop(ours);
    ours.restartWorker();
    double seconds = ours.resume(position, write(churn, Options.CHANGES)).seconds();
    figures.add("Backlog on a cold worker, Lakeferry: s", seconds);
    if (figures.has(PEER_COLD)) {
      figures.add(
          "Backlog on a cold worker: times the peer's speed", figures.median(PEER_COLD) / seconds);
    }
  }

  private static void stop(Contender<?> ours) {
    ours.sink.put("commit.interval.ms", StockPipeline.COMMIT_INTERVAL_MS);
    ours.configure();
    ours.stopConnectors();
  }

  /**
   * The peer drains the first part of the backlog. Its worker is cold and ours is not, so only its
   * best stretch counts.
   */
  private double peersSpeed(TripsDatabase database, Churn churn) throws SQLException, IOException {
    String slot;
    double speed;
    try (Contender<IcebergTrips> peer = bench.stock(database)) {
      slot = peer.prefix();
      peer.source.putAll(StockPipeline.ONLY_CHANGES);
      peer.configure();
      await().atMost(Duration.ofMinutes(2)).until(() -> isStreaming(peer.prefix()));
      Churn.Tally start = churn.tally();
      churn.commit(10);
      peer.time(() -> {}, peer.lake::writtenRows, 10);
      peer.stopConnectors();
      write(churn, PEERS_CHANGES);

      Contender.Lap lap = peer.resume(() -> peer.lake.writtenRows() - 10, PEERS_CHANGES);
      assertThat(appended(peer.lake)).isEqualTo(churn.tally().since(start));
      speed = lap.timeline().bestSpeed();
      figures.add(PEER_COLD, lap.timeline().secondsFor(Options.CHANGES));
      figures.add("Backlog, the peer: s for its share", lap.seconds());
      figures.add("Backlog, the peer: rows a second", speed);
      lap.addCosts(figures, "Backlog, the peer", PEERS_CHANGES);
    }
    await()
        .ignoreExceptions()
        .until(() -> ask("SELECT pg_drop_replication_slot(?::name) IS NOT NULL", slot));
    return speed;
  }

  /** Returns the position of the last transaction. */
  private long write(Churn churn, long changes) throws SQLException {
    long position = 0;
    for (long left = Math.max(10, changes); left > 0; left -= BACKLOG_TRANSACTION) {
      position = churn.commit((int) Math.min(left, BACKLOG_TRANSACTION));
    }
    try (Connection connection = server.connect("postgres");
        Statement statement = connection.createStatement()) {
      // Or the server would write its pages out while the backlog is timed.
      statement.execute("CHECKPOINT");
    }
    return position;
  }

  private boolean isStreaming(String slot) throws SQLException {
    return ask(
        "SELECT count(*) > 0 FROM pg_replication_slots JOIN pg_stat_replication ON pid = active_pid"
            + " WHERE slot_name = ? AND state = 'streaming'",
        slot);
  }

  private boolean ask(String sql, String slot) throws SQLException {
    try (Connection connection = server.connect("postgres")) {
      return Queries.one(connection, sql, row -> row.getBoolean(1), slot);
    }
  }

  private static Churn.Tally appended(IcebergTrips lake) throws IOException {
    long rows = 0;
    long idSum = 0;
    try (CloseableIterable<Record> records =
        IcebergGenerics.read(lake.table()).select("id").build()) {
      for (Record record : records) {
        rows++;
        idSum += (Long) record.getField("id");
      }
    }
    return new Churn.Tally(rows, idSum);
  }
}
