/** Data files of any format, as rows of cells. */
@NullMarked
package io.lakeferry.sink.iceberg.format;

import org.jspecify.annotations.NullMarked;
