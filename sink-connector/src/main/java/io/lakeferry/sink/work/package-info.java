/** The task's scratch folder, and the spool in it. */
@NullMarked
package io.lakeferry.sink.work;

import org.jspecify.annotations.NullMarked;
