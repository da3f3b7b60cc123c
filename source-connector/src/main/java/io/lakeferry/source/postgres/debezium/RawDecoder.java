package io.lakeferry.source.postgres.debezium;

import io.debezium.connector.postgresql.TypeRegistry;
import io.debezium.connector.postgresql.connection.LogicalDecodingMessage;
import io.debezium.connector.postgresql.connection.Lsn;
import io.debezium.connector.postgresql.connection.MessageDecoder;
import io.debezium.connector.postgresql.connection.PostgresReplicationConnection;
import io.debezium.connector.postgresql.connection.ReplicationMessage.Operation;
import io.debezium.connector.postgresql.connection.ReplicationStream.ReplicationMessageProcessor;
import io.debezium.connector.postgresql.connection.WalPositionLocator;
import io.lakeferry.source.database.Inbox;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.postgresql.replication.fluent.logical.ChainedLogicalStreamBuilder;

/**
 * Sends pgoutput's messages through the engine as the content of logical decoding messages, the one
 * kind of event that it neither converts nor copies. Small ones share an event, as the engine's
 * cost is per event, and its metrics log a warning for each that comes too fast.
 */
final class RawDecoder implements MessageDecoder {
  private static final int BATCH_BYTES = 256 << 10;

  /** The prefix of content in which each message follows its length. */
  private static final String BATCH = "batch";

  private final MessageDecoder stock;
  private final Inbox inbox;
  private final ByteBuffer batch = ByteBuffer.allocate(BATCH_BYTES);

  private RawDecoder(MessageDecoder stock, Inbox inbox) {
    this.stock = stock;
    this.inbox = inbox;
  }

  /** Debezium has no hook for a decoder. The plugin bundles its version, so the field is there. */
  static RawDecoder install(PostgresReplicationConnection connection, Inbox inbox) {
    try {
      Field field = PostgresReplicationConnection.class.getDeclaredField("messageDecoder");
      field.setAccessible(true);
      RawDecoder decoder = new RawDecoder((MessageDecoder) field.get(connection), inbox);
      field.set(connection, decoder);
      return decoder;
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This is not the version of Debezium that Lakeferry bundles", e);
    }
  }

  @Override
  public void processMessage(
      ByteBuffer message, ReplicationMessageProcessor processor, TypeRegistry types)
      throws SQLException, InterruptedException {
    inbox.expect(message);
    int framedLength = Integer.BYTES + message.remaining();
    if (framedLength > batch.remaining()) {
      flush(processor);
    }
    if (framedLength <= batch.remaining()) {
      batch.putInt(message.remaining()).put(message);
    } else {
      // The content is the driver's own array, and the prefix says where the message starts.
      send(
          Integer.toString(message.arrayOffset() + message.position()), message.array(), processor);
    }
  }

  /** Sends the messages that wait for their batch to fill. */
  void flush(ReplicationMessageProcessor processor) throws SQLException, InterruptedException {
    if (batch.position() > 0) {
      send(BATCH, Arrays.copyOf(batch.array(), batch.position()), processor);
      batch.clear();
    }
  }

  private static void send(String prefix, byte[] content, ReplicationMessageProcessor processor)
      throws SQLException, InterruptedException {
    processor.process(
        new LogicalDecodingMessage(Operation.MESSAGE, Instant.now(), 0L, true, prefix, content));
  }

  /** The messages in one of the engine's records. */
  static List<ByteBuffer> unwrap(SourceRecord record) {
    Struct event = ((Struct) record.value()).getStruct("message");
    ByteBuffer content = (ByteBuffer) event.get("content");
    String prefix = event.getString("prefix");
    if (!prefix.equals(BATCH)) {
      return List.of(content.position(Integer.parseInt(prefix)));
    }
    List<ByteBuffer> messages = new ArrayList<>();
    while (content.hasRemaining()) {
      int length = content.getInt();
      messages.add(content.slice(content.position(), length));
      content.position(content.position() + length);
    }
    return messages;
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
