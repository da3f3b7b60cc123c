package io.lakeferry.sink.hudi;

import io.lakeferry.sink.lake.HistoryCostContract;
import io.lakeferry.sink.lake.MeteredLake;
import java.nio.file.Path;
import java.time.InstantSource;

class HudiHistoryCostTest extends HistoryCostContract {
  @Override
  protected MeteredLake open(Path folder, InstantSource clock) {
    return MeteredHudi.inS3(folder, clock);
  }
}
