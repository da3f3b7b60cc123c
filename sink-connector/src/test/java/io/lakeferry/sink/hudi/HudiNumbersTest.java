package io.lakeferry.sink.hudi;

import io.lakeferry.sink.document.NumbersContract;
import io.lakeferry.sink.lake.LakeFixture;
import io.lakeferry.sink.record.RecordNumbersContract;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Nested;

class HudiNumbersTest {
  @Nested
  class MergeOnRead extends NumbersContract {
    @Override
    protected LakeFixture openFixture(Path folder) {
      return new HudiFixture(folder, Map.of("table.type", "merge_on_read"));
    }
  }

  @Nested
  class CopyOnWrite extends NumbersContract {
    @Override
    protected LakeFixture openFixture(Path folder) {
      return new HudiFixture(folder, Map.of("table.type", "copy_on_write"));
    }
  }

  @Nested
  class Records extends RecordNumbersContract {
    @Override
    protected LakeFixture openFixture(Path folder) {
      return new HudiFixture(folder, Map.of("table.type", "merge_on_read"));
    }
  }
}
