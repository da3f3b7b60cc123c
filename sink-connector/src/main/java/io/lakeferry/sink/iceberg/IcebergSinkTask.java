package io.lakeferry.sink.iceberg;

import io.lakeferry.sink.LakeSinkTask;

/** The task of {@link IcebergSinkConnector}. */
public final class IcebergSinkTask extends LakeSinkTask {
  public IcebergSinkTask() {
    super(IcebergSinkConnector.FORMAT);
  }
}
