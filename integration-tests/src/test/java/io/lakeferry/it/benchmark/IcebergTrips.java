package io.lakeferry.it.benchmark;

import io.lakeferry.cli.process.Folders;
import io.lakeferry.demo.TripsDatabase;
import io.lakeferry.it.IcebergCatalog;
import io.lakeferry.it.SharedS3;
import io.lakeferry.sink.lake.LakeName;
import io.lakeferry.sink.lake.Progress;
import io.lakeferry.sink.lake.ProgressJson;
import io.lakeferry.testkit.ConnectorSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;

/** The trips in Iceberg's Hadoop catalog, which is only a folder and so needs no server. */
final class IcebergTrips implements TripsLake {
  private final Map<String, String> properties;
  private final IcebergCatalog catalog;
  private final String schema;
  private final String table;

  public IcebergTrips(Path warehouse, String schema) {
    this(warehouse, schema, TripsDatabase.TABLE);
  }

  public IcebergTrips(Path warehouse, String schema, String table) {
    this(ConnectorSettings.hadoopCatalog(warehouse), schema, table);
  }

  private IcebergTrips(Map<String, String> properties, String schema, String table) {
    this.table = table;
    this.properties = properties;
    this.catalog = new IcebergCatalog(ConnectorSettings.CATALOG_NAME, properties);
    this.schema = schema;
  }

  /** The files are in S3, which that catalog cannot do, and the catalog is a file in the folder. */
  static IcebergTrips inS3(Path folder, String schema) {
    Map<String, String> properties = new HashMap<>(SharedS3.icebergAddress());
    properties.putAll(SharedS3.icebergKeys());
    properties.put("type", "jdbc");
    properties.put(
        "uri", "jdbc:sqlite:" + Folders.create(folder).resolve("catalog.db?busy_timeout=60000"));
    properties.put("warehouse", SharedS3.newFolder("s3"));
    properties.put("io-impl", "org.apache.iceberg.aws.s3.S3FileIO");
    return new IcebergTrips(properties, schema, TripsDatabase.TABLE);
  }

  public Map<String, String> catalogProperties() {
    return properties;
  }

  @Override
  public Map<String, String> sinkSettings(String prefix) {
    return ConnectorSettings.sink(prefix, properties);
  }

  @Override
  public long writtenRows() {
    return catalog.writtenRows(schema, table);
  }

  @Override
  public long liveRows() {
    return catalog.liveRows(schema, table);
  }

  @Override
  public RowDigest digest() {
    return digest((column, value) -> value);
  }

  /** Reads with Iceberg's own generic reader, and converts each value that is not NULL. */
  public RowDigest digest(BiFunction<String, Object, Object> conversion) {
    Table current = table();
    List<String> columns =
        current.schema().columns().stream().map(Types.NestedField::name).toList();
    RowDigest.Sum sum = new RowDigest.Sum();
    try (CloseableIterable<Record> records =
        IcebergGenerics.read(current).reuseContainers().build()) {
      for (Record record : records) {
        // The reader appends a position column when it has deletes to apply.
        for (int i = 0; i < columns.size(); i++) {
          Object value = record.get(i);
          sum.value(columns.get(i), value == null ? null : conversion.apply(columns.get(i), value));
        }
        sum.endRow();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return sum.result();
  }

  /** The number of rows, and the sum of their keys. */
  Churn.Tally tally() throws IOException {
    long rows = 0;
    long idSum = 0;
    try (CloseableIterable<Record> records =
        IcebergGenerics.read(table()).select("id").reuseContainers().build()) {
      for (Record record : records) {
        rows++;
        idSum += (Long) record.getField("id");
      }
    }
    return new Churn.Tally(rows, idSum);
  }

  /** The table as it is now, which must exist. */
  public Table table() {
    return catalog.find(schema, table).orElseThrow();
  }

  /** What the table says that it has taken in, once it exists. */
  Optional<Progress> progress() {
    return catalog
        .find(schema, table)
        .map(
            found ->
                ProgressJson.read(
                    new LakeName(List.of(schema), table),
                    found.properties().get("lakeferry.progress")));
  }

  @Override
  public void close() {
    catalog.close();
  }
}
