/** The names that columns have in the lake. */
@NullMarked
package io.lakeferry.sink.naming;

import org.jspecify.annotations.NullMarked;
