package io.lakeferry.it.stores;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import io.lakeferry.it.RestCatalog;
import io.lakeferry.it.SharedS3;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;

/** Stands before a REST catalog, and hands out S3's keys with each table, as hosted ones do. */
final class VendingCatalog extends LoopbackService {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final HttpClient HTTP =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();

  private final URI catalog;

  VendingCatalog(RestCatalog catalog) {
    super("application/json");
    this.catalog = URI.create(catalog.properties().get("uri"));
  }

  @Override
  Reply answer(HttpExchange request, String body) throws IOException {
    HttpResponse<String> reply =
        HTTP.sendAsync(
                HttpRequest.newBuilder(catalog.resolve(request.getRequestURI()))
                    .header("Content-Type", "application/json")
                    .method(request.getRequestMethod(), HttpRequest.BodyPublishers.ofString(body))
                    .build(),
                HttpResponse.BodyHandlers.ofString())
            .join();
    if (!(JSON.readTree(reply.body()) instanceof ObjectNode table && table.has("metadata"))) {
      return new Reply(reply.statusCode(), reply.body());
    }
    table.putObject("config").put("io-impl", "org.apache.iceberg.aws.s3.S3FileIO");
    Map<String, Object> credential =
        Map.of("prefix", "s3://" + SharedS3.BUCKET, "config", SharedS3.icebergKeys());
    table.set("storage-credentials", JSON.valueToTree(List.of(credential)));
    return new Reply(reply.statusCode(), table.toString());
  }
}
