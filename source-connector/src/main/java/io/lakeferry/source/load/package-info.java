/** Plans loads and reads their chunks, on every task. */
@NullMarked
package io.lakeferry.source.load;

import org.jspecify.annotations.NullMarked;
