/** Which PostgreSQL tables are selected, their shapes, and whether they can be mirrored. */
@NullMarked
package io.lakeferry.source.postgres.catalog;

import org.jspecify.annotations.NullMarked;
