/**
 * Loaded rows laid out by column. That is smaller and quicker to compress than rows are, and it is
 * the order in which Parquet takes them.
 */
@NullMarked
package io.lakeferry.common.strip;

import org.jspecify.annotations.NullMarked;
