/** Reads lake tables with each format's own readers, so that a fault of the sink cannot hide. */
@NullMarked
package io.lakeferry.cli.lake;

import org.jspecify.annotations.NullMarked;
