package io.lakeferry.it.postgres;

import io.lakeferry.source.postgres.Connections;
import io.lakeferry.source.postgres.PostgresSettings;
import io.lakeferry.source.postgres.debezium.EngineReader;
import io.lakeferry.source.postgres.stream.DirectReader;
import io.lakeferry.source.postgres.stream.SlotReader;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** The values of {@code stream.reader}. */
public enum Reader {
  PGOUTPUT,
  DEBEZIUM;

  /** How often a reader speaks to the server, and how much it holds. */
  public record Pace(Duration pulse, long bufferBytes) {
    public static final Pace USUAL = new Pace(Duration.ofSeconds(1), 16 << 20);
  }

  public SlotReader create(Map<String, String> config, Connections connections, Pace pace) {
    Map<String, String> all = new HashMap<>(config);
    all.put("debezium.status.update.interval.ms", Long.toString(pace.pulse().toMillis()));
    all.put("debezium.max.queue.size.in.bytes", Long.toString(pace.bufferBytes()));
    PostgresSettings settings = new PostgresSettings(PostgresSettings.SPEC.parse(all));
    return this == DEBEZIUM
        ? new EngineReader(settings)
        : new DirectReader(settings, connections, pace.bufferBytes(), pace.pulse());
  }
}
