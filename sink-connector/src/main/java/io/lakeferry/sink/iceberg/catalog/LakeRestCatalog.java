package io.lakeferry.sink.iceberg.catalog;

import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.RESTSessionCatalog;

/** Iceberg's REST client, except that a server which asks for S3FileIO gets {@link LakeFileIO}. */
final class LakeRestCatalog extends RESTCatalog {
  private final LakeConfiguration configuration;

  LakeRestCatalog(LakeConfiguration configuration) {
    this.configuration = configuration;
  }

  @Override
  protected RESTSessionCatalog newSessionCatalog(
      Function<Map<String, String>, RESTClient> clientBuilder) {
    return new RESTSessionCatalog(clientBuilder, (session, properties) -> fileIo(properties));
  }

  private FileIO fileIo(Map<String, String> properties) {
    String chosen = LakeFileIO.insteadOf(properties.get(CatalogProperties.FILE_IO_IMPL));
    return CatalogUtil.loadFileIO(chosen, properties, configuration);
  }
}
