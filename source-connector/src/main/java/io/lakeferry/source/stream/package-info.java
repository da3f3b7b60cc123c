/**
 * The leading task's work: follows the log, and takes each table through its loads and schema
 * changes.
 */
@NullMarked
package io.lakeferry.source.stream;

import org.jspecify.annotations.NullMarked;
