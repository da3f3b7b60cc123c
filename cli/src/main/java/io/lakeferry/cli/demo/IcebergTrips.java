package io.lakeferry.cli.demo;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.CloseableIterator;

/** The trips in an Iceberg catalog. */
public final class IcebergTrips implements TripsLake {
  private final Map<String, String> properties;
  private final LakeCatalog catalog;

  public IcebergTrips(Map<String, String> properties) {
    this.properties = properties;
    this.catalog = new LakeCatalog(properties);
  }

  public Table table() {
    return catalog.find("public", Trips.TABLE).orElseThrow();
  }

  @Override
  public Map<String, String> sinkSettings(String prefix) {
    return ConnectorSettings.sink(prefix, properties);
  }

  @Override
  public long writtenRows() {
    return catalog.writtenRows("public", Trips.TABLE);
  }

  @Override
  public boolean contains(long id) {
    try (CloseableIterable<Record> rows =
            IcebergGenerics.read(table()).select("id").where(Expressions.equal("id", id)).build();
        CloseableIterator<Record> iterator = rows.iterator()) {
      return iterator.hasNext();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public RowDigest digest() {
    return RowDigest.ofLake(table());
  }

  @Override
  public String howToOpen() {
    return """
        To query it in Spark SQL with Iceberg's runtime:
          SET spark.sql.catalog.default_iceberg=org.apache.iceberg.spark.SparkCatalog;
          SET spark.sql.catalog.default_iceberg.type=hadoop;
          SET spark.sql.catalog.default_iceberg.warehouse=%s;
          CREATE TEMPORARY VIEW trips USING iceberg OPTIONS (path '%s');\
        """
        .formatted(properties.get("warehouse"), TableUtil.metadataFileLocation(table()));
  }

  @Override
  public void close() {
    catalog.close();
  }
}
