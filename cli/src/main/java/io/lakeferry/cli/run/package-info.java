/** Runs a user's own pipeline on a local broker and worker. */
@NullMarked
package io.lakeferry.cli.run;

import org.jspecify.annotations.NullMarked;
