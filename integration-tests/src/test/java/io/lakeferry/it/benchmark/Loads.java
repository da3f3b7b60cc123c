package io.lakeferry.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.cli.demo.HudiTrips;
import io.lakeferry.cli.demo.IcebergTrips;
import io.lakeferry.cli.demo.RowDigest;
import io.lakeferry.cli.demo.TripsDatabase;
import java.sql.SQLException;

/** One database's loads: the limit, Lakeferry and the peer take turns, run after run. */
final class Loads {
  private final Bench bench;
  private final Figures figures;
  private final String title;

  /** A database whose table no longer changes. */
  private record Filled(TripsDatabase database, long rows, RowDigest digest) {
    static Filled with(TripsDatabase database, long rows) throws SQLException {
      database.create(rows);
      return new Filled(database, rows, database.digest());
    }
  }

  Loads(Bench bench) {
    this.bench = bench;
    figures = bench.figures;
    title = bench.peer.source.title();
  }

  void measure() throws SQLException {
    try (TripsDatabase first = bench.peer.startDatabase();
        TripsDatabase second = bench.peer.startDatabase()) {
      Filled large = Filled.with(first, Options.ROWS);
      Filled part = Filled.with(second, Math.max(1, Math.round(Options.ROWS * Options.PEER_SHARE)));
      for (int run = 0; run < Options.RUNS; run++) {
        double limit = new Limit(bench, first).seconds();
        figures.add(title + " load, the limit: rows a second", large.rows() / limit);
        double ours = ours(large);
        figures.add(title + " load: percent of the limit's speed", 100 * limit / ours);
        if (Options.PEER_SHARE > 0) {
          figures.add(title + " load: times the peer's speed", peers(part) / ours);
        }
      }
    }
  }

  /** How the time grows with the table, and what Hudi takes. */
  void measureVariants() throws SQLException {
    try (TripsDatabase first = bench.peer.startDatabase();
        TripsDatabase second = bench.peer.startDatabase()) {
      Filled large = Filled.with(first, Options.ROWS);
      Filled small = Filled.with(second, Options.SMALL_ROWS);
      double iceberg = 0;
      for (int run = 0; run < Options.RUNS; run++) {
        double seconds = checked(bench.ours(second), small).seconds();
        figures.add(Target.SMALL_LOAD.figure, seconds);
        iceberg = checked(bench.ours(first), large).seconds();
        figures.add(Target.LOAD_GROWTH.figure, iceberg / seconds);
      }
      double hudi =
          checked(bench.ours(first, folder -> new HudiTrips(folder, first.schema())), large)
              .seconds();
      figures.add(title + " load into Hudi: times Iceberg's speed", iceberg / hudi);
    }
  }

  private double ours(Filled table) {
    Contender.Lap lap = checked(bench.ours(table.database()), table);
    String subject = title + " load, Lakeferry";
    figures.add(subject + ": s", lap.seconds());
    figures.add(subject + ": rows a second", table.rows() / lap.seconds());
    lap.addCosts(figures, subject, table.rows());
    return lap.seconds();
  }

  /** Returns the time that the peer would take for the large table. */
  private double peers(Filled table) {
    try (Contender<IcebergTrips> peer = bench.stock(table.database())) {
      Contender.Lap lap = peer.load(table.rows());
      assertThat(peer.lake.digest(bench.peer::usualValue)).isEqualTo(table.digest());
      String subject = title + " load, the peer";
      double seconds = lap.timeline().secondsFor(Options.ROWS);
      figures.add(subject + ": s for its share", lap.seconds());
      figures.add(subject + ": rows a second", Options.ROWS / seconds);
      lap.addCosts(figures, subject, table.rows());
      return seconds;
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
