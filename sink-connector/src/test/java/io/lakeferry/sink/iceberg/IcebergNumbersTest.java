package io.lakeferry.sink.iceberg;

import io.lakeferry.sink.document.NumbersContract;
import io.lakeferry.sink.lake.LakeFixture;
import io.lakeferry.sink.record.RecordNumbersContract;
import java.nio.file.Path;
import org.junit.jupiter.api.Nested;

class IcebergNumbersTest {
  @Nested
  class MergeOnRead extends NumbersContract {
    @Override
    protected LakeFixture openFixture(Path folder) {
      return new IcebergFixture(folder, 2);
    }
  }

  @Nested
  class CopyOnWriteV3 extends NumbersContract {
    @Override
    protected LakeFixture openFixture(Path folder) {
      return new IcebergFixture(folder, 3).copyOnWrite();
    }
  }

  @Nested
  class Records extends RecordNumbersContract {
    @Override
    protected LakeFixture openFixture(Path folder) {
      return new IcebergFixture(folder, 2);
    }
  }
}
