/** What is sent of a table's columns: masks, exclusions, reflection and JSON nesting. */
@NullMarked
package io.lakeferry.source.column;

import org.jspecify.annotations.NullMarked;
