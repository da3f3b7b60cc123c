/** Hudi tables in S3, where a conditional PUT does the work of the lock. */
@NullMarked
package io.lakeferry.sink.hudi.s3;

import org.jspecify.annotations.NullMarked;
