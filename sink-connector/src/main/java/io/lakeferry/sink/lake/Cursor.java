package io.lakeferry.sink.lake;

import io.lakeferry.common.page.Lineage;

/**
 * How far along the source's log one copy of a table is.
 *
 * @param lineage that of the load which the copy began with
 * @param last the copy is the table as of this position
 * @param lastTransaction the position of the last transaction in it, at or before {@code last}.
 *     After increments, that of the last pass before the latest run of the source took over.
 */
public record Cursor(Lineage lineage, long last, long lastTransaction) {}
