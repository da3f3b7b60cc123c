/** Turns whole chunks and transactions into commits, on the task's writer threads. */
@NullMarked
package io.lakeferry.sink.write;

import org.jspecify.annotations.NullMarked;
