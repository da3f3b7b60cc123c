package io.lakeferry.sink.hudi;

import io.lakeferry.sink.lake.HistoryCostBenchmark;
import io.lakeferry.sink.lake.MeteredLake;
import java.nio.file.Path;
import java.time.InstantSource;

class HudiHistoryBenchmark extends HistoryCostBenchmark {
  @Override
  protected MeteredLake open(Path folder, InstantSource clock) {
    return MeteredHudi.onFileSystem(folder, clock);
  }
}
