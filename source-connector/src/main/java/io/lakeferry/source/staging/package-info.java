/** The source's side of the staging bucket. */
@NullMarked
package io.lakeferry.source.staging;

import org.jspecify.annotations.NullMarked;
