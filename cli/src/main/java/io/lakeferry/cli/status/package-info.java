/** {@code ./lakeferry status}: how the tables of a Connect cluster stand. */
@NullMarked
package io.lakeferry.cli.status;

import org.jspecify.annotations.NullMarked;
