/** What the parts of one task run share: ids, the way out to Kafka, and background work. */
@NullMarked
package io.lakeferry.source.run;

import org.jspecify.annotations.NullMarked;
