/** Reads {@code information_schema}, and decides which tables can be mirrored and in what shape. */
@NullMarked
package io.lakeferry.source.mysql.catalog;

import org.jspecify.annotations.NullMarked;
