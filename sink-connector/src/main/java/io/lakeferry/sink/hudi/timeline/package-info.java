/** A Hudi table's timeline: its lock, commits, rollback, cleaning and archiving. */
@NullMarked
package io.lakeferry.sink.hudi.timeline;

import org.jspecify.annotations.NullMarked;
