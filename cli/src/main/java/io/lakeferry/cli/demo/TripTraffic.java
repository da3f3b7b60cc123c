package io.lakeferry.cli.demo;

import io.lakeferry.cli.servers.ServerException;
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

  private final TripsDatabase.Session session;
  private final long rows;
  private final SplittableRandom random = new SplittableRandom(1);
  private final AtomicLong transactions = new AtomicLong();
  private final ExecutorService thread = Executors.newSingleThreadExecutor();
  private final Future<Long> lastId;
  private volatile boolean finishing;

  TripTraffic(TripsDatabase database, long rows) throws SQLException {
    this.session = database.openSession();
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

    long id = rows;
    boolean last = false;
    while (!last) {
      // Read first, so that one more transaction follows the load and must come by the stream.
      last = finishing;
      session.change(random.nextLong(id) + 1, random.nextLong(id) + 1, id + 1);
      id++;
      transactions.incrementAndGet();
      Thread.sleep(PAUSE_MILLIS);
    }
    return id;
  }

  @Override
  public void close() throws SQLException {
    finishing = true;
    thread.shutdownNow();
    session.close();
  }
}
