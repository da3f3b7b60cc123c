package io.lakeferry.source.postgres.debezium;

import io.debezium.connector.postgresql.connection.Lsn;
import io.debezium.connector.postgresql.connection.ReplicationStream;
import io.debezium.connector.postgresql.connection.ReplicationStream.ReplicationMessageProcessor;
import io.lakeferry.source.database.Inbox;
import java.sql.SQLException;
import java.util.concurrent.ExecutorService;

/**
 * Looks idle while the inbox is full. An engine that blocked instead would not notice a server's
 * shutdown, which in turn waits for this connection to close.
 */
record ThrottledStream(ReplicationStream delegate, RawDecoder decoder, Inbox inbox)
    implements ReplicationStream {
  /** Bounds how long a steady trickle of messages can hold back the first of them. */
  private static final int MOST_AT_ONCE = 100;

  @Override
  public boolean readPending(ReplicationMessageProcessor processor)
      throws SQLException, InterruptedException {
    int count = 0;
    while (count < MOST_AT_ONCE && inbox.hasRoom() && delegate.readPending(processor)) {
      count++;
    }
    decoder.flush(processor);
    return count > 0;
  }

  @Override
  public void read(ReplicationMessageProcessor processor)
      throws SQLException, InterruptedException {
    delegate.read(processor);
    decoder.flush(processor);
  }

  @Override
  public void flushLsn(Lsn lsn) throws SQLException {
    delegate.flushLsn(lsn);
  }

  @Override
  public Lsn lastReceivedLsn() {
    return delegate.lastReceivedLsn();
  }

  @Override
  public Lsn startLsn() {
    return delegate.startLsn();
  }

  @Override
  public void startKeepAlive(ExecutorService service) {
    delegate.startKeepAlive(service);
  }

  @Override
  public void stopKeepAlive() {
    delegate.stopKeepAlive();
  }

  @Override
  public void close() throws SQLException {
    try {
      delegate.close();
    } catch (Exception e) {
      throw new SQLException("Could not close the replication stream", e);
    }
  }
}
