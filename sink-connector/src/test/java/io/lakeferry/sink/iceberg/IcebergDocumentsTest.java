package io.lakeferry.sink.iceberg;

import io.lakeferry.sink.document.DocumentContract;
import io.lakeferry.sink.lake.LakeFixture;
import java.nio.file.Path;
import org.junit.jupiter.api.Nested;

class IcebergDocumentsTest {
  @Nested
  class MergeOnRead extends DocumentContract {
    @Override
    protected LakeFixture openFixture(Path folder) {
      return new IcebergFixture(folder, 2);
    }
  }

  @Nested
  class CopyOnWriteV3 extends DocumentContract {
    @Override
    protected LakeFixture openFixture(Path folder) {
      return new IcebergFixture(folder, 3).copyOnWrite();
    }
  }
}
