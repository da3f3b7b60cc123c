/** Splits collections along the index on {@code _id}, and reads the chunks. */
@NullMarked
package io.lakeferry.source.mongodb.load;

import org.jspecify.annotations.NullMarked;
