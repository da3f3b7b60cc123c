package io.lakeferry.source.postgres.debezium;

import io.debezium.DebeziumException;
import io.debezium.bean.StandardBeanNames;
import io.debezium.config.Configuration;
import io.debezium.config.Field;
import io.debezium.connector.postgresql.PostgresConnectorConfig;
import io.debezium.connector.postgresql.PostgresConnectorTask;
import io.debezium.connector.postgresql.PostgresOffsetContext;
import io.debezium.connector.postgresql.PostgresPartition;
import io.debezium.connector.postgresql.PostgresSchema;
import io.debezium.connector.postgresql.connection.PostgresConnection;
import io.debezium.connector.postgresql.connection.PostgresReplicationConnection;
import io.debezium.connector.postgresql.connection.ReplicationConnection;
import io.debezium.pipeline.ChangeEventSourceCoordinator;
import io.lakeferry.source.debezium.Engine;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Debezium's task, with a {@link GuardedConnection} and with no say over the slot's position. */
public final class EngineTask extends PostgresConnectorTask {
  private @Nullable String run;

  @Override
  public ChangeEventSourceCoordinator<PostgresPartition, PostgresOffsetContext> start(
      Configuration config) {
    run = config.getString(Engine.RUN);
    Engine engine = Engine.of(run);
    try {
      engine.checkOpen();
      SlotSource.slotOf(engine).checkContinues();
      return super.start(config);
    } catch (RuntimeException e) {
      // Wrapped, since the engine repeats a start that fails retriably whatever its settings say.
      throw new DebeziumException(e.getMessage(), e);
    }
  }

  @Override
  protected ReplicationConnection buildReplicationConnection(
      PostgresConnection connection, PostgresSchema schema, PostgresConnectorConfig config)
      throws SQLException {
    // This one has served for the checks at the start, and would stay open unused.
    config
        .getBeanRegistry()
        .lookupByName(StandardBeanNames.JDBC_CONNECTION, PostgresConnection.class)
        .close();
    return new GuardedConnection(
        (PostgresReplicationConnection)
            super.buildReplicationConnection(connection, schema, config),
        Engine.of(run));
  }

  /** Debezium's check of the host name refuses IPv6 addresses. */
  @Override
  protected Iterable<Field> getAllConfigurationFields() {
    return PostgresConnectorConfig.ALL_FIELDS.filtered(
        field -> !field.name().equals(PostgresConnectorConfig.HOSTNAME.name()));
  }

  /** The engine would confirm the position it started from, which may not be stored yet. */
  @Override
  public void performCommit() {}
}
