package io.lakeferry.sink.hudi;

import io.lakeferry.sink.lake.LakeFixture;
import io.lakeferry.sink.record.RecordContract;
import java.nio.file.Path;
import java.util.Map;

class HudiRecordsTest extends RecordContract {
  @Override
  protected LakeFixture openFixture(Path folder) {
    return new HudiFixture(
        folder, Map.of("table.type", "merge_on_read", "compaction.mode", "inline"));
  }
}
