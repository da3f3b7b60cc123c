/** Moves encoded cells into and out of Parquet files. */
@NullMarked
package io.lakeferry.sink.iceberg.parquet;

import org.jspecify.annotations.NullMarked;
