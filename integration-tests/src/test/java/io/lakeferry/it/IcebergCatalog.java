package io.lakeferry.it;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;

/** Looks at the sink's catalog from outside, through Iceberg's own client. */
public final class IcebergCatalog implements AutoCloseable {
  private final Catalog catalog;

  public IcebergCatalog(String name, Map<String, String> properties) {
    catalog = CatalogUtil.buildIcebergCatalog(name, properties, new Configuration());
  }

  public Catalog catalog() {
    return catalog;
  }

  /** The table as it is now; empty if it does not exist. */
  public Optional<Table> find(String schema, String table) {
    try {
      return Optional.of(catalog.loadTable(TableIdentifier.of(schema, table)));
    } catch (NoSuchTableException e) {
      return Optional.empty();
    }
  }

  /** The number of rows in the table's data files, counting those that were deleted later. */
  public long writtenRows(String schema, String table) {
    return find(schema, table).map(found -> total(found, "total-records")).orElse(0L);
  }

  /** The number of rows that a reader sees. */
  public long liveRows(String schema, String table) {
    return find(schema, table)
        .map(found -> total(found, "total-records") - total(found, "total-position-deletes"))
        .orElse(0L);
  }

  private static long total(Table table, String name) {
    Snapshot current = table.currentSnapshot();
    return current == null ? 0 : Long.parseLong(current.summary().getOrDefault(name, "0"));
  }

  @Override
  public void close() {
    if (catalog instanceof Closeable closeable) {
      try {
        closeable.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
