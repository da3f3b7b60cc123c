/** The change stream: a replication slot's messages, and their decoding into events. */
@NullMarked
package io.lakeferry.source.postgres.stream;

import org.jspecify.annotations.NullMarked;
