/** Splits PostgreSQL tables into chunks and reads them. */
@NullMarked
package io.lakeferry.source.postgres.load;

import org.jspecify.annotations.NullMarked;
