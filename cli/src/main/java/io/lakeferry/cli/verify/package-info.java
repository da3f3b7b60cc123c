/** {@code ./lakeferry verify}: compares each source table with its mirror. */
@NullMarked
package io.lakeferry.cli.verify;

import org.jspecify.annotations.NullMarked;
