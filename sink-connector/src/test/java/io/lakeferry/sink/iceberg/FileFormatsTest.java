package io.lakeferry.sink.iceberg;

import io.lakeferry.sink.document.DocumentContract;
import io.lakeferry.sink.lake.LakeFixture;
import io.lakeferry.sink.lake.LakeWriterContract;
import java.nio.file.Path;
import org.junit.jupiter.api.Nested;

/** The contracts, on the formats besides Parquet. */
class FileFormatsTest {
  @Nested
  class OrcWithDeletionVectors extends LakeWriterContract<IcebergFixture> {
    @Override
    protected IcebergFixture openFixture(Path folder) {
      return new IcebergFixture(folder, 3).format("orc");
    }

    @Override
    protected long lastInstantBeforeTheEpoch() {
      return -999_001;
    }
  }

  @Nested
  class AvroWithPositionDeletes extends LakeWriterContract<IcebergFixture> {
    @Override
    protected IcebergFixture openFixture(Path folder) {
      return new IcebergFixture(folder, 2).format("avro");
    }
  }

  @Nested
  class DocumentsInAvro extends DocumentContract {
    @Override
    protected LakeFixture openFixture(Path folder) {
      return new IcebergFixture(folder, 3).copyOnWrite().format("avro");
    }
  }
}
