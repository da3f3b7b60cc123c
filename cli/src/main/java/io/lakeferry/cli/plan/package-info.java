/** {@code ./lakeferry plan}: what a load would do, found without changing anything. */
@NullMarked
package io.lakeferry.cli.plan;

import org.jspecify.annotations.NullMarked;
