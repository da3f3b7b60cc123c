/**
 * Encodes batches as the pages of Parquet's column chunks, and decodes them. Sources send such
 * chunks, and sinks put them into files. It needs no Parquet library, since it knows nothing of a
 * file's headers and footer.
 */
@NullMarked
package io.lakeferry.common.parquet;

import org.jspecify.annotations.NullMarked;
