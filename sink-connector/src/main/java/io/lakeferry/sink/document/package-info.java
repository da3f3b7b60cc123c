/** Spreads documents over columns, between the table writer and any lake format. */
@NullMarked
package io.lakeferry.sink.document;

import org.jspecify.annotations.NullMarked;
