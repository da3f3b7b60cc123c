/** A sink task's work, apart from Connect: one mirror for each topic partition. */
@NullMarked
package io.lakeferry.sink.mirror;

import org.jspecify.annotations.NullMarked;
