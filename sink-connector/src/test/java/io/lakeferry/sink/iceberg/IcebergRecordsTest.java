package io.lakeferry.sink.iceberg;

import io.lakeferry.sink.lake.LakeFixture;
import io.lakeferry.sink.record.RecordContract;
import java.nio.file.Path;

class IcebergRecordsTest extends RecordContract {
  @Override
  protected LakeFixture openFixture(Path folder) {
    return new IcebergFixture(folder, 2);
  }
}
