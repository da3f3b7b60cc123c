package io.lakeferry.common.page;

import io.lakeferry.common.model.TableId;

/**
 * One Kafka record's worth of a table.
 *
 * @param origin names the pipeline and the database, so that a sink can tell whose table it holds
 * @param run the id of the task run that sent it; a later run has a higher id
 */
public record Page(String origin, TableId table, long run, Message message) {
  /** The low bits of {@code run} hold the task's number. */
  public static final int TASK_BITS = 8;

  /** Whether its sender started after the run that handed out this id. */
  public boolean isFromRunAfter(long id) {
    return run >>> TASK_BITS > id >>> Lineage.COUNT_BITS;
  }

  /** The origin of pages from one database under one {@code topic.prefix}, which has no spaces. */
  public static String originOf(String topicPrefix, String databaseIdentity) {
    return topicPrefix + " " + databaseIdentity;
  }

  public static String topicPrefixOf(String origin) {
    return origin.split(" ", 2)[0];
  }
}
