package io.lakeferry.source.postgres.debezium;

import io.lakeferry.common.config.Problem;
import io.lakeferry.source.database.Inbox;
import io.lakeferry.source.debezium.Engine;
import io.lakeferry.source.postgres.PostgresSettings;
import io.lakeferry.source.postgres.stream.HeldSlot;
import io.lakeferry.source.postgres.stream.SlotReader;
import java.util.List;

/** Reads the slot through Debezium's embedded engine. */
public record EngineReader(PostgresSettings settings) implements SlotReader {
  @Override
  public Running start(HeldSlot slot, Inbox inbox) {
    return new Engine(new SlotSource(settings, slot), inbox)::close;
  }

  @Override
  public long bufferBytes() {
    return EngineSettings.bufferBytes(settings);
  }

  /** What is wrong with the {@code debezium.*} settings. */
  public List<Problem> problems() {
    return EngineSettings.problems(settings);
  }
}
