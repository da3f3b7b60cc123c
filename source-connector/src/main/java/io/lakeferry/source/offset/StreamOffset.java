package io.lakeferry.source.offset;

import io.lakeferry.source.database.LogPosition;
import java.util.List;

/**
 * Everything up to a log position is in Kafka, and the tables stood like this there.
 *
 * @param run the task run that wrote it
 * @param database the identity of the database
 */
public record StreamOffset(
    long run, String database, long epoch, LogPosition position, List<TableOffset> tables) {
  /** The epoch of the modes that read in passes. */
  public static final long NO_LOG = 0;

  public static StreamOffset withoutLog(long run, String database, List<TableOffset> tables) {
    return new StreamOffset(run, database, NO_LOG, new LogPosition(0, ""), tables);
  }

  public boolean isLoading(long load) {
    return tables.stream()
        .anyMatch(t -> t.load() == load && t.phase() == TableOffset.Phase.LOADING);
  }

  public boolean followsLog() {
    return epoch != NO_LOG;
  }
}
