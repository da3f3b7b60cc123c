package io.lakeferry.cli.demo;

import io.lakeferry.cli.servers.ServerException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;

/** Runs transactions that each insert, update and delete a trip, until it is told to finish. */
final class TripTraffic implements AutoCloseable {
  private static final long PAUSE_MILLIS = 10;

  private final Connection connection;
  private final long rows;
  private final SplittableRandom random = new SplittableRandom(1);
  private final AtomicLong transactions = new AtomicLong();
  private final ExecutorService thread = Executors.newSingleThreadExecutor();
  private final Future<Long> lastId;
  private volatile boolean finishing;

  /** Takes over the connection. */
  TripTraffic(Connection connection, long rows) {
    this.connection = connection;
    this.rows = rows;
    lastId = thread.submit(this::run);
  }

  /** Returns the id that the last transaction inserted: a lake that has it has caught up. */
  long finish() {
    finishing = true;
    try {
      return lastId.get();
    } catch (ExecutionException | InterruptedException e) {
      throw new ServerException("The demo's transactions failed: " + e.getMessage(), e);
    }
  }

  long transactions() {
    return transactions.get();
  }

  private long run() throws SQLException, InterruptedException {
    connection.setAutoCommit(false);
    long id = rows;
    boolean last = false;
    while (!last) {
      // Read first, so that one more transaction follows the load and must come by the stream.
      last = finishing;
      execute("DELETE FROM trips WHERE id = ?", random.nextLong(id) + 1);
      execute(
          "UPDATE trips SET tip_amount = tip_amount + 1, total_amount = total_amount + 1"
              + " WHERE id = ?",
          random.nextLong(id) + 1);
      id++;
      execute(Trips.INSERT, id, id);
      connection.commit();
      transactions.incrementAndGet();
      Thread.sleep(PAUSE_MILLIS);
    }
    return id;
  }

  private void execute(String sql, long... parameters) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setLong(i + 1, parameters[i]);
      }
      statement.execute();
    }
  }

  @Override
  public void close() throws SQLException {
    finishing = true;
    thread.shutdownNow();
    connection.close();
  }
}
