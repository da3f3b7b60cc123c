package io.lakeferry.source.postgres.debezium;

import io.debezium.connector.postgresql.TypeRegistry;
import io.debezium.connector.postgresql.connection.LogicalDecodingMessage;
import io.debezium.connector.postgresql.connection.Lsn;
import io.debezium.connector.postgresql.connection.MessageDecoder;
import io.debezium.connector.postgresql.connection.PostgresReplicationConnection;
import io.debezium.connector.postgresql.connection.ReplicationMessage.Operation;
import io.debezium.connector.postgresql.connection.ReplicationStream.ReplicationMessageProcessor;
import io.debezium.connector.postgresql.connection.WalPositionLocator;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Instant;
import java.util.function.Function;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.postgresql.replication.fluent.logical.ChainedLogicalStreamBuilder;

/**
 * Sends each pgoutput message through the engine as the content of a logical decoding message, the
 * one kind of event that the engine neither converts nor copies.
 */
record RawDecoder(MessageDecoder stock, Inbox inbox) implements MessageDecoder {
  /** Debezium has no hook for a decoder. The plugin bundles its version, so the field is there. */
  static void install(PostgresReplicationConnection connection, Inbox inbox) {
    try {
      Field field = PostgresReplicationConnection.class.getDeclaredField("messageDecoder");
      field.setAccessible(true);
      field.set(connection, new RawDecoder((MessageDecoder) field.get(connection), inbox));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This is not the version of Debezium that Lakeferry bundles", e);
    }
  }

  /** The content is the driver's whole array, and the prefix says where the message starts. */
  @Override
  public void processMessage(
      ByteBuffer message, ReplicationMessageProcessor processor, TypeRegistry types)
      throws SQLException, InterruptedException {
    inbox.expect(message);
    String start = Integer.toString(message.arrayOffset() + message.position());
    processor.process(
        new LogicalDecodingMessage(
            Operation.MESSAGE, Instant.EPOCH, 0L, true, start, message.array()));
  }

  static ByteBuffer unwrap(SourceRecord record) {
    Struct message = ((Struct) record.value()).getStruct("message");
    ByteBuffer content = (ByteBuffer) message.get("content");
    return content.position(Integer.parseInt(message.getString("prefix")));
  }

  /** The server itself starts at the first whole transaction after our position. */
  @Override
  public boolean shouldMessageBeSkipped(
      ByteBuffer message, Lsn received, Lsn start, WalPositionLocator locator) {
    return false;
  }

  @Override
  public ChainedLogicalStreamBuilder defaultOptions(
      ChainedLogicalStreamBuilder builder, Function<Integer, Boolean> hasMinimumServerVersion) {
    return stock.defaultOptions(builder, hasMinimumServerVersion);
  }

  @Override
  public void close() {
    stock.close();
  }
}
