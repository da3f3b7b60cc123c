package io.lakeferry.common.page;

import io.lakeferry.common.model.TableId;

/**
 * One Kafka record's worth of a table.
 *
 * @param origin names the pipeline and the database, so that a sink can tell whose table it holds
 * @param run the id of the task run that sent it; a later run has a higher id
 */
public record Page(String origin, TableId table, long run, Message message) {}
