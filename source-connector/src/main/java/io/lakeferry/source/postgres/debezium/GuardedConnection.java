package io.lakeferry.source.postgres.debezium;

import io.debezium.connector.postgresql.connection.Lsn;
import io.debezium.connector.postgresql.connection.PostgresReplicationConnection;
import io.debezium.connector.postgresql.connection.ReplicationConnection;
import io.debezium.connector.postgresql.connection.ReplicationStream;
import io.debezium.connector.postgresql.connection.WalPositionLocator;
import io.debezium.connector.postgresql.spi.SlotCreationResult;
import io.lakeferry.source.database.UnavailableException;
import io.lakeferry.source.debezium.Engine;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/**
 * Debezium's replication connection, made to pass messages on undecoded, and to start only on a
 * slot that continues from our position.
 */
final class GuardedConnection implements ReplicationConnection {

  private final PostgresReplicationConnection delegate;
  private final Engine engine;
  private final RawDecoder decoder;

  GuardedConnection(PostgresReplicationConnection delegate, Engine engine) {
    this.delegate = delegate;
    this.engine = engine;
    decoder = RawDecoder.install(delegate, engine.inbox());
  }

  @Override
  public ReplicationStream startStreaming(WalPositionLocator locator)
      throws SQLException, InterruptedException {
    return startStreaming(Lsn.valueOf(SlotSource.slotOf(engine).startLsn()), locator);
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // The settings belong to that very connection.
  public ReplicationStream startStreaming(Lsn start, WalPositionLocator locator)
      throws SQLException, InterruptedException {
    Connection session = delegate.connection(false);
    SlotSource.slotOf(engine).connectedBy(session);

    SlotSource.slotOf(engine).checkContinues();
    engine.checkOpen();
    ReplicationStream stream = delegate.startStreaming(start, locator);
    if (delegate.connection(false) != session) {
      throw new UnavailableException("Lost the connection to PostgreSQL as the stream started.");
    }
    SlotSource.slotOf(engine).heldBy(lsn -> stream.flushLsn(Lsn.valueOf(lsn)));
    return new ThrottledStream(stream, decoder, engine.inbox());
  }

  /** A new slot would hide the gap, which {@link #startStreaming} reports. */
  @Override
  public Optional<SlotCreationResult> createReplicationSlot() {
    return Optional.empty();
  }

  /** Left to {@link #startStreaming}, where the slot is checked first. */
  @Override
  public void initConnection() {}

  @Override
  public boolean isConnected() throws SQLException {
    return delegate.isConnected();
  }

  @Override
  public void reconnect() throws SQLException {
    delegate.reconnect();
  }

  @Override
  public void close() {
    delegate.close();
  }
}
