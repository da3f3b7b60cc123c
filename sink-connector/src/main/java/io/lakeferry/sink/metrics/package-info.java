/** What a sink task shows over JMX, and notes beside its consumer offsets. */
@NullMarked
package io.lakeferry.sink.metrics;

import org.jspecify.annotations.NullMarked;
