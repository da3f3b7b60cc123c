package io.lakeferry.source.postgres.stream;

import io.lakeferry.source.database.Inbox;
import io.lakeferry.source.postgres.Connections;
import io.lakeferry.source.postgres.PostgresSettings;
import java.time.Duration;

/**
 * Reads the slot with the JDBC driver alone.
 *
 * @param pulse how often the server hears from the reader, and how soon its shutdown is noticed
 */
public record DirectReader(
    PostgresSettings settings, Connections connections, long bufferBytes, Duration pulse)
    implements SlotReader {
  public DirectReader(PostgresSettings settings, Connections connections) {
    this(settings, connections, 16 << 20, Duration.ofSeconds(1));
  }

  @Override
  public Running start(HeldSlot slot, Inbox inbox) {
    return new Replication(this, slot, inbox).begin();
  }
}
