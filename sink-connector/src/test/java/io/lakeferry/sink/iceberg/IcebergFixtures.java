package io.lakeferry.sink.iceberg;

import io.lakeferry.sink.lake.LakeFixture;
import java.nio.file.Path;

/** A lake for other packages' tests, to which the format does not matter. */
public final class IcebergFixtures {
  private IcebergFixtures() {}

  public static LakeFixture open(Path folder) {
    return new IcebergFixture(folder, 2);
  }
}
