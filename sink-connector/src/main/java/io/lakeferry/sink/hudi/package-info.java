/** Writes Hudi tables of both types. */
@NullMarked
package io.lakeferry.sink.hudi;

import org.jspecify.annotations.NullMarked;
