package io.lakeferry.source.database;

import org.jspecify.annotations.Nullable;

/**
 * How much log a database keeps. Each part is null where the database has no such thing, or does
 * not show it to the user.
 *
 * @param retainedBytes from the oldest byte that the connector needs to the log's end
 * @param headroomBytes how much may yet be written before that byte is discarded
 * @param windowMs the age at which the log is discarded, read or not
 */
public record LogRetention(
    @Nullable Long retainedBytes, @Nullable Long headroomBytes, @Nullable Long windowMs) {
  public static final LogRetention UNKNOWN = new LogRetention(null, null, null);
}
