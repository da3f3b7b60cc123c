package io.lakeferry.source.pass;

import io.lakeferry.source.load.ChunkScheduler;
import io.lakeferry.source.run.Jobs;
import io.lakeferry.source.run.TaskContext;
import io.lakeferry.source.stream.LogOutput;

/** What the leading task gives each of its tables. Control jobs run one at a time, in order. */
record PassLeader(TaskContext context, LogOutput output, Jobs control, ChunkScheduler scheduler) {
  long now() {
    return context.clock().millis();
  }
}
