/** How rows are spread over partitions and ordered within them, whatever the lake format. */
@NullMarked
package io.lakeferry.sink.shape;

import org.jspecify.annotations.NullMarked;
