/** The demo: a table mirrored through local servers while it changes. */
@NullMarked
package io.lakeferry.cli.demo;

import org.jspecify.annotations.NullMarked;
