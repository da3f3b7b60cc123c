/** Chunks, and the arithmetic that splits a table into them. */
@NullMarked
package io.lakeferry.common.chunk;

import org.jspecify.annotations.NullMarked;
