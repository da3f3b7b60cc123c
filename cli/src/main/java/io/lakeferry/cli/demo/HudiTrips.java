package io.lakeferry.cli.demo;

import io.lakeferry.cli.lake.HudiReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/** The trips in a folder of Hudi tables. */
public final class HudiTrips implements TripsLake {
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
  public boolean contains(TripsDatabase.Key key) {
    HudiReader table = HudiReader.open(folder).orElseThrow();
    AtomicBoolean found = new AtomicBoolean();
    table.scan(
        table.latestInstant(),
        List.of(key.column()),
        row -> found.compareAndSet(false, row.contains(key.value())));
    return found.get();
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
  public String howToOpen() {
    return """
        To query it in Spark SQL with Hudi's bundle:
          CREATE TEMPORARY VIEW trips USING hudi OPTIONS (path '%s');\
        """
        .formatted(folder);
  }

  @Override
  public void close() {}
}
