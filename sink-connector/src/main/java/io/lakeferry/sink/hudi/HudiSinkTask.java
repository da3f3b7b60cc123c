package io.lakeferry.sink.hudi;

import io.lakeferry.sink.LakeSinkTask;

/** The task of {@link HudiSinkConnector}. */
public final class HudiSinkTask extends LakeSinkTask {
  public HudiSinkTask() {
    super(HudiSinkConnector.FORMAT);
  }
}
