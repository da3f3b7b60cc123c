/** Load pages that travel through a bucket, while Kafka carries references to them. */
@NullMarked
package io.lakeferry.common.staging;

import org.jspecify.annotations.NullMarked;
