package io.lakeferry.sink.iceberg.catalog;

import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalog;

/** Which catalog to use, and how to reach it. Its text form leaves the properties out. */
public record CatalogConfig(
    String name, Map<String, String> properties, Map<String, String> hadoop) {
  static final String CONNECT_TIMEOUT = "rest.client.connection-timeout-ms";
  static final String SOCKET_TIMEOUT = "rest.client.socket-timeout-ms";

  boolean isJdbc() {
    return is(CatalogUtil.ICEBERG_CATALOG_TYPE_JDBC, JdbcCatalog.class);
  }

  boolean isRest() {
    return is(CatalogUtil.ICEBERG_CATALOG_TYPE_REST, RESTCatalog.class);
  }

  private boolean is(String type, Class<?> implementation) {
    return type.equalsIgnoreCase(properties.get(CatalogUtil.ICEBERG_CATALOG_TYPE))
        || implementation.getName().equals(properties.get(CatalogProperties.CATALOG_IMPL));
  }

  /** Connects. */
  public Catalog open() {
    Map<String, String> all = new HashMap<>(properties);
    all.putIfAbsent(CatalogProperties.FILE_IO_IMPL, LakeFileIO.class.getName());
    Configuration configuration = new Configuration();
    configuration.setClassLoader(getClass().getClassLoader());
    hadoop.forEach(configuration::set);
    if (!isJdbc()) {
      all.putIfAbsent(CONNECT_TIMEOUT, "10000");
      all.putIfAbsent(SOCKET_TIMEOUT, "60000");
      return CatalogUtil.buildIcebergCatalog(name, all, configuration);
    }
    CatalogConnections connections = new CatalogConnections(all);
    try {
      JdbcCatalog catalog = new LakeJdbcCatalog(connections);
      catalog.setConf(configuration);
      catalog.initialize(name, all);
      return catalog;
    } catch (RuntimeException e) {
      connections.close();
      throw e;
    }
  }

  @Override
  public String toString() {
    return name;
  }
}
