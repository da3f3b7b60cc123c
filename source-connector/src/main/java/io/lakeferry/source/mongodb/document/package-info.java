/** Turns raw BSON into cells, in the same way for a load and for the stream. */
@NullMarked
package io.lakeferry.source.mongodb.document;

import org.jspecify.annotations.NullMarked;
