/** The replication slot and the publication, and whether the log continues from a position. */
@NullMarked
package io.lakeferry.source.postgres.log;

import org.jspecify.annotations.NullMarked;
