package io.lakeferry.source.run;

import io.lakeferry.source.offset.Offset;
import org.jspecify.annotations.Nullable;

/**
 * A record on its way to Kafka.
 *
 * @param page an encoded page, or null for a heartbeat, which only carries an offset
 * @param acknowledged runs, on any thread, once Kafka has the record
 */
@SuppressWarnings("ArrayRecordComponent") // A buffer that is passed on, never compared.
public record Outgoing(String topic, byte @Nullable [] page, Offset offset, Runnable acknowledged) {
  public Outgoing(String topic, byte @Nullable [] page, Offset offset) {
    this(topic, page, offset, () -> {});
  }

  /** Roughly the memory that it takes. */
  int weight() {
    return 256 + (page == null ? 0 : page.length);
  }
}
