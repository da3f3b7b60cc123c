package io.lakeferry.it.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.it.Items;
import io.lakeferry.it.LakeKind;
import io.lakeferry.it.Pipeline;
import org.junit.jupiter.api.Test;

class CopyOnWriteIT {
  @Test
  void anIcebergTableFollowsItsSourceWithoutEverHavingADeleteFile() {
    try (Pipeline pipeline = Pipeline.builder().lake(LakeKind.ICEBERG_COPY_ON_WRITE).create()) {
      Items.mirror(pipeline);

      assertThat(pipeline.lake().snapshots("items"))
          .hasSizeGreaterThan(2)
          .allSatisfy(
              version -> assertThat(version.summary()).containsEntry("total-delete-files", "0"));
    }
  }
}
