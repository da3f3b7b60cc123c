/** Reaches Iceberg catalogs and their storage. */
@NullMarked
package io.lakeferry.sink.iceberg.catalog;

import org.jspecify.annotations.NullMarked;
