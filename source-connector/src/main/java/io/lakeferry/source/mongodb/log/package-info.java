/** Follows the replica set's change stream. */
@NullMarked
package io.lakeferry.source.mongodb.log;

import org.jspecify.annotations.NullMarked;
