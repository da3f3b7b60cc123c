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
    long run, String database, long epoch, LogPosition position, List<TableOffset> tables) {}
