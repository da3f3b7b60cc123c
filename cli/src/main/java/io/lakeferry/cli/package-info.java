/** The lakeferry command. */
@NullMarked
package io.lakeferry.cli;

import org.jspecify.annotations.NullMarked;
