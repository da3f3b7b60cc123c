/** Throw-away servers on the loopback interface, for the demo and the tests. */
@NullMarked
package io.lakeferry.cli.servers;

import org.jspecify.annotations.NullMarked;
