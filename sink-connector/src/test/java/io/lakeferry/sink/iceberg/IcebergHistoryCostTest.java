package io.lakeferry.sink.iceberg;

import io.lakeferry.sink.lake.HistoryCostContract;
import io.lakeferry.sink.lake.MeteredLake;
import java.nio.file.Path;
import java.time.InstantSource;

class IcebergHistoryCostTest extends HistoryCostContract {
  @Override
  protected MeteredLake open(Path folder, InstantSource clock) {
    return new MeteredIceberg(folder, clock);
  }
}
