/**
 * Finds, in a topic with repeats, gaps and zombies, the loads and transactions that count.
 * docs/architecture.md gives the rules.
 */
@NullMarked
package io.lakeferry.sink.sequence;

import org.jspecify.annotations.NullMarked;
