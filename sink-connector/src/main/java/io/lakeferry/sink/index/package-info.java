/** Finds the file and position of a key, in any lake format. */
@NullMarked
package io.lakeferry.sink.index;

import org.jspecify.annotations.NullMarked;
