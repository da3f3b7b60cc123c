package io.lakeferry.it.benchmark;

import io.lakeferry.demo.TripsDatabase;
import io.lakeferry.it.HudiReader;
import io.lakeferry.testkit.ConnectorSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The trips in a folder of Hudi tables. */
final class HudiTrips implements TripsLake {
  private final Path base;
  private final Path folder;

  public HudiTrips(Path base, String schema) {
    this.base = base;
    this.folder = base.resolve(schema).resolve(TripsDatabase.TABLE);
  }

  @Override
  public Map<String, String> sinkSettings(String prefix) {
    return ConnectorSettings.hudiSink(prefix, base);
  }

  @Override
  public long writtenRows() {
    return HudiReader.open(folder).map(HudiReader::writtenRows).orElse(0L);
  }

  @Override
  public long liveRows() {
    return HudiReader.open(folder).map(HudiReader::liveRows).orElse(0L);
  }

  @Override
  public RowDigest digest() {
    HudiReader table = HudiReader.open(folder).orElseThrow();
    RowDigest.Sum sum = new RowDigest.Sum();
    List<String> columns = table.columns();
    table.scan(
        table.latestInstant(),
        columns,
        row -> {
          for (int i = 0; i < columns.size(); i++) {
            sum.value(columns.get(i), row.get(i));
          }
          sum.endRow();
        });
    return sum.result();
  }

  @Override
  public void close() {}
}
