/** Mirrors topics that hold no pages: Debezium envelopes and plain rows. */
@NullMarked
package io.lakeferry.sink.record;

import org.jspecify.annotations.NullMarked;
