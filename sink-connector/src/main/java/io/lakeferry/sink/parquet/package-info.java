/**
 * Moves encoded cells into Parquet files and back, with no object for each value, for any lake
 * format.
 */
@NullMarked
package io.lakeferry.sink.parquet;

import org.jspecify.annotations.NullMarked;
