package io.lakeferry.sink.iceberg;

import io.lakeferry.sink.lake.LakeFixture;
import io.lakeferry.sink.record.RecordValuesContract;
import java.nio.file.Path;

class IcebergRecordValuesTest extends RecordValuesContract {
  @Override
  protected LakeFixture openFixture(Path folder) {
    return new IcebergFixture(folder, 2);
  }
}
