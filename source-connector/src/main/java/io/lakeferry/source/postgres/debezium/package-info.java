/**
 * The reader of {@code stream.reader=debezium}. The engine holds the replication connection, keeps
 * it alive and carries its messages undecoded, since its own decoder reads old rows by today's
 * catalog, alters some values and stops for good at others.
 */
@NullMarked
package io.lakeferry.source.postgres.debezium;

import org.jspecify.annotations.NullMarked;
