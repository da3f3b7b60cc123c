/** Writes Apache Iceberg tables. */
@NullMarked
package io.lakeferry.sink.iceberg;

import org.jspecify.annotations.NullMarked;
