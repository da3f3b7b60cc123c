package io.lakeferry.source.run;

import io.lakeferry.common.page.Topics;
import io.lakeferry.source.SourceSettings;
import io.lakeferry.source.database.Database;
import io.lakeferry.source.offset.Offset;
import io.lakeferry.source.offset.Offsets;
import java.time.InstantSource;
import java.util.Optional;
import org.apache.kafka.connect.errors.ConnectException;

/** A task's surroundings. A simulation supplies its own. */
public record TaskContext(
    SourceSettings settings,
    Database database,
    Offsets offsets,
    Outlet outbox,
    InstantSource clock) {

  public Topics topics() {
    return new Topics(settings.topicPrefix());
  }

  /** Stores an offset that no page carries. */
  public void store(Offset offset) {
    outbox.send(new Outgoing(topics().heartbeat(), null, offset));
  }

  /**
   * The identity by which the pipeline knows the database.
   *
   * @throws ConnectException if it is not the one that the pipeline began with
   */
  public String checkIdentity(Optional<String> expected) {
    if (expected.isPresent() && !database.log().continues(expected.get())) {
      throw new ConnectException(
          ("This connector has been mirroring database %s, but its connection settings now lead to %s."
                  + " Correct them. To mirror the other database instead, reset the connector's offsets and"
                  + " set table.takeover=true on the sink.")
              .formatted(expected.get(), database.log().identity()));
    }
    return expected.orElseGet(database.log()::identity);
  }
}
