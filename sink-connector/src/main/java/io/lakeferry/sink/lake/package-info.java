/** What a lake format supplies: one table writer. */
@NullMarked
package io.lakeferry.sink.lake;

import org.jspecify.annotations.NullMarked;
