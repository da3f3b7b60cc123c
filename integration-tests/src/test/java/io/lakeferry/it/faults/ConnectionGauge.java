package io.lakeferry.it.faults;

import io.lakeferry.it.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Samples how many connections a connector holds to a database. */
final class ConnectionGauge implements AutoCloseable {
  private static final String COUNT =
      "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
          + " AND backend_type IN ('client backend', 'walsender') AND application_name <> current_setting('application_name')";

  private final AtomicLong peak = new AtomicLong();
  private final CompletableFuture<Void> sampling;
  private volatile boolean closing;

  ConnectionGauge(TestDatabase database) {
    sampling = CompletableFuture.runAsync(() -> sample(database), work -> new Thread(work).start());
  }

  private void sample(TestDatabase database) {
    try (Connection connection = database.connect();
        PreparedStatement count = connection.prepareStatement(COUNT)) {
      while (!closing) {
        ResultSet result = count.executeQuery();
        result.next();
        peak.accumulateAndGet(result.getLong(1), Math::max);
        LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  long peak() {
    return peak.get();
  }

  @Override
  public void close() {
    closing = true;
    sampling.join();
  }
}
