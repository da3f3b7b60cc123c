package io.lakeferry.source.postgres.debezium;

import io.debezium.connector.postgresql.connection.Lsn;
import io.debezium.connector.postgresql.connection.ReplicationStream;
import java.sql.SQLException;
import java.util.concurrent.ExecutorService;

/**
 * Looks idle while the inbox is full. An engine that blocked instead would not notice a server's
 * shutdown, which in turn waits for this connection to close.
 */
record ThrottledStream(ReplicationStream delegate, Inbox inbox) implements ReplicationStream {
  @Override
  public boolean readPending(ReplicationMessageProcessor processor)
      throws SQLException, InterruptedException {
    return inbox.hasRoom() && delegate.readPending(processor);
  }

  @Override
  public void read(ReplicationMessageProcessor processor)
      throws SQLException, InterruptedException {
    delegate.read(processor);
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
