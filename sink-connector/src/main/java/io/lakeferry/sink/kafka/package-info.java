/** What the sink has to ask Kafka's brokers, because Connect does not tell a task. */
@NullMarked
package io.lakeferry.sink.kafka;

import org.jspecify.annotations.NullMarked;
