package io.lakeferry.sink.hudi;

import java.nio.file.Path;

/** The contract holds in a bucket as it does on a disk. */
class HudiOnS3Test extends HudiContract {
  @Override
  String tableType() {
    return "merge_on_read";
  }

  @Override
  protected HudiFixture openFixture(Path folder) {
    return super.openFixture(folder).in(new MemoryBucket(folder));
  }
}
