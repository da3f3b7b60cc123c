package io.lakeferry.source.mysql.debezium;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import com.github.shyiko.mysql.binlog.network.protocol.command.DumpBinaryLogCommand;
import com.github.shyiko.mysql.binlog.network.protocol.command.QueryCommand;
import io.lakeferry.common.Threads;
import io.lakeferry.source.database.Inbox;
import io.lakeferry.source.mysql.Connections;
import io.lakeferry.source.mysql.MySqlSettings;
import io.lakeferry.source.mysql.Sql;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Debezium's binlog client, made to pass events on as bytes and never to reconnect. */
final class RawClient extends BinaryLogClient {
  private static final int HEADER_BYTES = 19;
  private static final int LENGTH_AT = 9;
  private static final int HEARTBEAT_MS = 500;
  private static final int SILENCE_MS = 60_000;
  private static final long PAUSE_NANOS = 1_000_000;
  private static final int UNDERSTANDS_GTIDS = 4;

  private final DumpStart start;
  private final Socket socket = new Socket();
  private @Nullable Exception failure;

  RawClient(MySqlSettings settings, Connections connections, DumpStart start) {
    super(
        settings.hostname().replaceAll("^\\[|]$", ""),
        settings.port(),
        settings.user(),
        settings.password().orElse(""));
    this.start = start;
    setServerId(settings.serverId());
    setKeepAlive(false);
    setHeartbeatInterval(HEARTBEAT_MS);
    setConnectTimeout(Duration.ofSeconds(10).toMillis());
    setNetWriteTimeout(Duration.ofDays(1).toSeconds());
    setThreadFactory(Threads.factory("binlog"));
    setMariaDbSlaveCapability(UNDERSTANDS_GTIDS);
    setSocketFactory(
        () -> {
          socket.setSoTimeout(SILENCE_MS);
          return socket;
        });
    Tls.apply(settings, this);
    setBinlogFilename(start.file());
    setBinlogPosition(start.offset());
    if (start.gtids() != null && !connections.mariaDb()) {
      setGtidSet(start.gtids());
    }
  }

  /** Reads until the connection ends, and returns why it did. */
  Exception read(Inbox inbox, Consumer<ByteBuffer> events) {
    setEventDeserializer(new Undecoded(inbox, events));
    registerLifecycleListener(
        new AbstractLifecycleListener() {
          @Override
          public void onCommunicationFailure(BinaryLogClient client, Exception cause) {
            end(cause);
          }

          // The client would go on with the next event.
          @Override
          public void onEventDeserializationFailure(BinaryLogClient client, Exception cause) {
            end(cause);
          }
        });
    try {
      connect();
    } catch (IOException | RuntimeException e) {
      end(e);
    } catch (Error e) {
      end(new IllegalStateException(e));
    }
    return end(new EOFException("The server closed the connection."));
  }

  private Exception end(Exception cause) {
    failure = failure == null ? cause : failure;
    abort();
    return failure;
  }

  void abort() {
    try {
      socket.close();
    } catch (IOException ignored) {
      // It is closed either way.
    }
  }

  @Override
  protected void setupConnection() throws IOException {
    super.setupConnection();
    // MySQL ends an older connection with the same server id only if this is the same too.
    execute("SET @slave_uuid = UUID(), @replica_uuid = @slave_uuid");
  }

  @Override
  protected void requestBinaryLogStreamMaria(long serverId) throws IOException {
    execute("SET @mariadb_slave_capability = " + UNDERSTANDS_GTIDS);
    String gtids = start.gtids();
    if (gtids != null) {
      execute("SET @slave_gtid_strict_mode = 1, @slave_connect_state = " + Sql.literal(gtids));
    }
    channel.write(new DumpBinaryLogCommand(serverId, start.file(), start.offset()));
  }

  @Override
  protected void updateGtidSet(Event event) {}

  private void execute(String sql) throws IOException {
    channel.write(new QueryCommand(sql));
    checkError(channel.read());
  }

  private final class Undecoded extends EventDeserializer {
    private final Inbox inbox;
    private final Consumer<ByteBuffer> events;
    private final EventHeaderV4 blank = new EventHeaderV4();

    Undecoded(Inbox inbox, Consumer<ByteBuffer> events) {
      this.inbox = inbox;
      this.events = events;
      blank.setEventType(EventType.UNKNOWN);
    }

    @Override
    public Event nextEvent(ByteArrayInputStream in) throws IOException {
      while (!inbox.hasRoom() && !socket.isClosed()) {
        LockSupport.parkNanos(PAUSE_NANOS);
      }
      if (socket.isClosed()) {
        throw new EOFException("The connection was closed.");
      }
      byte[] header = in.read(HEADER_BYTES);
      int length = ByteBuffer.wrap(header).order(ByteOrder.LITTLE_ENDIAN).getInt(LENGTH_AT);
      byte[] whole = Arrays.copyOf(header, length);
      in.fill(whole, HEADER_BYTES, length - HEADER_BYTES);
      ByteBuffer event = ByteBuffer.wrap(whole);
      inbox.expect(event);
      events.accept(event);
      return new Event(blank, null);
    }
  }
}
