/** Sends a task's pages as Debezium's change events, for {@code record.format=debezium}. */
@NullMarked
package io.lakeferry.source.envelope;

import org.jspecify.annotations.NullMarked;
