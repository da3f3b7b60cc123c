package io.lakeferry.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.demo.TripsDatabase;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** One database's loads: the limit, Lakeferry and the peer take turns, run after run. */
final class Loads {
  private final Bench bench;
  private final Figures figures;
  private final String title;

  /** A database whose table no longer changes. */
  private record Filled(TripsDatabase database, long rows, RowDigest digest) {
    static Filled with(TripsDatabase database, long rows) throws SQLException {
      database.create(rows);
      return new Filled(database, rows, SourceDigests.of(database));
    }
  }

  Loads(Bench bench) {
    this.bench = bench;
    figures = bench.figures;
    title = bench.peer.source.title();
  }

  void measure() throws SQLException {
    try (TripsDatabase database = bench.peer.startDatabase()) {
      Filled table = Filled.with(database, Options.ROWS);
      List<Double> ours = new ArrayList<>();
      for (int run = 0; run < Options.RUNS; run++) {
        double limit = new Limit(bench, database).seconds();
        figures.add(title + " load, the limit: rows a second", table.rows() / limit);
        ours.add(noted("Lakeferry", checked(bench.ours(database), table), table));
        figures.add(title + " load: percent of the limit's speed", 100 * limit / ours.get(run));
        if (run < Options.PEER_LOADS) {
          noted("the peer", peers(table), table);
        }
      }
      if (Options.PEER_LOADS > 0) {
        double peers = figures.median(title + " load, the peer: s");
        ours.forEach(
            seconds -> figures.add(title + " load: times the peer's speed", peers / seconds));
      }
    }
  }

  private double noted(String who, Contender.Lap lap, Filled table) {
    lap.addTo(figures, title + " load, " + who, table.rows());
    return lap.seconds();
  }

  private Contender.Lap peers(Filled table) {
    try (Contender<IcebergTrips> peer = bench.stock(table.database())) {
      Contender.Lap lap = peer.load(table.rows());
      assertThat(peer.lake.digest(bench.peer::usualValue)).isEqualTo(table.digest());
      return lap;
    }
  }

  private static Contender.Lap checked(Contender<?> contender, Filled table) {
    try (contender) {
      Contender.Lap lap = contender.load(table.rows());
      assertThat(contender.lake.digest()).isEqualTo(table.digest());
      return lap;
    }
  }
}
