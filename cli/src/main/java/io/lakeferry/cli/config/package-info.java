/** Reads the connector configs that the commands are given. */
@NullMarked
package io.lakeferry.cli.config;

import org.jspecify.annotations.NullMarked;
