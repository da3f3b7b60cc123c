package io.lakeferry.sink.iceberg;

import io.lakeferry.sink.lake.HistoryCostBenchmark;
import io.lakeferry.sink.lake.MeteredLake;
import java.nio.file.Path;
import java.time.InstantSource;

class IcebergHistoryBenchmark extends HistoryCostBenchmark {
  @Override
  protected MeteredLake open(Path folder, InstantSource clock) {
    return new MeteredIceberg(folder, clock);
  }
}
